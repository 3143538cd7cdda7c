import type { ComponentProps } from "react";
import { command, noVersion } from "../api/command";
import { type FragmentOf, graphql, Refusal, type Schema } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { count, sentence, words } from "../format";
import { RoleAction, RowActions } from "../ui/actions";
import { Check, Field } from "../ui/form";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { Status } from "../ui/state";
import { Table } from "../ui/table";

export const GateVerdict = graphql(`
  fragment GateVerdict on RolloutGate {
    kind passed overridden message digest
    failures { message overridden proposal { id } }
  }
`);
type Gate = FragmentOf<typeof GateVerdict>;

const meanings: Record<Schema<"RolloutGateKind">, string> = {
  KNOWN_ORIGIN: "each commit has a proposal",
  MERGED: "each proposal is merged",
  REVIEWED: "someone other than its author approved its last commit",
  CHECKS_PASSED: "its checks passed on its last commit",
  CALLS_SETTLED: "no call of its run is running, waiting or indeterminate",
  TOOLS_ACTIVE: "no tool version that its run used has been deactivated",
  RUNS_NOT_STOPPED: "its run was not stopped",
};
const kinds = Object.keys(meanings) as Schema<"RolloutGateKind">[];

const Override = graphql(
  `mutation RolloutGateOverride($id: ID!, $gate: RolloutGateKind!, $reason: String!, $digest: String) {
    result: rolloutGateOverride(id: $id, gate: $gate, reason: $reason, digest: $digest) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const SetGates = graphql(
  `mutation ProductGatesSet($productId: String!, $gates: [RolloutGateKind!]!, $reason: String, $expectedVersion: String) {
    result: productGatesSet(productId: $productId, gates: $gates, reason: $reason, expectedVersion: $expectedVersion) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Products = graphql(`query GatedProducts { gatedProducts { id gates gatesVersion } }`);

function Verdict({ gate }: { gate: Gate }) {
  if (gate.passed) return <Status tone="good">Passed</Status>;
  if (gate.overridden) return <Status tone="warning">Overridden</Status>;
  return <Status tone="bad">{gate.failures.length > 0 ? "Failed" : "Not judged"}</Status>;
}

const mostFailuresInSight = 3;

function Failures({ gate }: { gate: Gate }) {
  if (gate.failures.length === 0) return sentence(gate.passed ? meanings[gate.kind] : gate.message);
  const lines = gate.failures.map(({ message, overridden, proposal }) => (
    <p key={message}>
      {sentence(message)} {proposal && <Ref kind="proposal" id={proposal.id} />}{" "}
      {overridden && <span className="muted">overridden</span>}
    </p>
  ));
  if (lines.length <= mostFailuresInSight) return lines;
  return (
    <details>
      <summary>{count(lines.length, "failure")}</summary>
      {lines}
    </details>
  );
}

/** The gates, for whoever is about to approve or steer the rollout. */
export function GateList({ gates }: { gates: readonly Gate[] }) {
  return gates.map((gate) => (
    <div key={gate.kind}>
      {words(gate.kind)} <Verdict gate={gate} />
      {!gate.passed && (
        <div className="muted">
          <Failures gate={gate} />
        </div>
      )}
    </div>
  ));
}

type Gated = { id: string; productId: string; availableActions: ComponentProps<typeof RowActions>["available"] };

export function Gates({ gates, rollout }: { gates: readonly Gate[]; rollout: Gated }) {
  const override = (gate: Gate) => (
    <RowActions
      available={rollout.availableActions}
      subject={`a gate of ${rollout.productId}`}
      review={<GateList gates={[gate]} />}
      commands={[
        command(
          Override,
          ({ reason }) => ({ id: rollout.id, gate: gate.kind, digest: gate.digest, reason: reason ?? "" }),
          {
            label: "Override",
            effect: "The rollout passes this gate despite these failures, and no later ones. It needs a reason.",
            done: "Gate overridden",
            emphasis: "danger",
          },
        ),
      ]}
    />
  );
  return (
    <Table
      rows={gates}
      keyOf={({ kind }) => kind}
      columns={[
        { header: "Gate", cell: ({ kind }) => words(kind) },
        { header: "Verdict", cell: (gate) => <Verdict gate={gate} /> },
        { header: "Why", kind: "prose", cell: (gate) => <Failures gate={gate} /> },
        { header: "Actions", kind: "actions", cell: (gate) => gate.digest && !gate.overridden && override(gate) },
      ]}
    />
  );
}

function setGates(product?: { id: string; gates: readonly string[] | null; gatesVersion: string | null }) {
  const fields = (
    <>
      {!product && <Field name="productId" label="Product" required />}
      {kinds.map((kind) => (
        <Check key={kind} name={kind} on={product?.gates?.includes(kind)}>
          {words(kind)}: <span className="muted">{meanings[kind]}</span>
        </Check>
      ))}
    </>
  );
  return command(
    SetGates,
    ({ form, reason }) => ({
      productId: product?.id ?? form.text("productId"),
      expectedVersion: product ? product.gatesVersion : noVersion,
      gates: kinds.filter((kind) => form.text(kind)),
      reason,
    }),
    {
      label: product ? "Edit" : "Set gates",
      effect: "They replace the product's gates, also for rollouts that are under way.",
      done: "Gates saved",
      fields,
    },
  );
}

export function ProductGates() {
  const products = part(useRead(Products, {}), "gatedProducts");
  return (
    <Panel
      title="Gates"
      note="What a product's changes must pass"
      tools={<RoleAction needs="ADMIN" command={setGates()} />}
    >
      <Loaded part={products}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={({ id }) => id}
            empty={<Empty title="No product has gates" />}
            columns={[
              { header: "Product", cell: ({ id }) => id },
              { header: "Gates", kind: "prose", cell: ({ gates }) => gates?.map(words).join(", ") },
              {
                header: "Actions",
                kind: "actions",
                cell: (product) => (
                  <RoleAction needs="ADMIN" plain command={setGates(product)} subject={`the gates of ${product.id}`} />
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}
