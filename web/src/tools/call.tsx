import { type Command, command, commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, More, Refusal, type Schema } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { sentence, straight, words } from "../format";
import { Check, Field, FieldRow, Select } from "../ui/form";
import { Loaded } from "../ui/panel";
import { Ref, ToolRef } from "../ui/refs";
import { State, Tag } from "../ui/state";
import type { Column } from "../ui/table";
import { Copyable, Facts, Json, Reference, Stacked } from "../ui/text";
import { Ago, Elapsed, When } from "../ui/time";

export const CallRow = graphql(`
  fragment CallRow on ToolInvocation {
    id toolId toolVersion state effectiveClass requestedBy failureClass reconciledBy startedAt runningSince endedAt
    project { id }
    run { id }
  }
`);

export const CallPage = graphql(
  `fragment CallPage on ToolInvocationConnection { nodes { ...CallRow } pageInfo { ...More } }`,
  [CallRow, More],
);

export const CallDetail = graphql(
  `fragment CallDetail on ToolInvocation {
    ...CallRow
    arguments environmentId declaredClass idempotencyKey resultRef receiptRef auditRef
    attempt { id }
    lapsesAt
    tool { active healthy }
    policyDecision { explanation ruleWhen }
    approval { approved decidedBy reason }
    retry { explanation }
    sandboxLease { id kind poolId }
    availableActions { ...Available }
  }`,
  [CallRow, Available],
);
export type Call = FragmentOf<typeof CallDetail>;

export const effectClasses = ["READ", "IDEMPOTENT_WRITE", "WRITE", "DESTRUCTIVE"] as const;

const Approve = graphql(
  `mutation InvocationApprove($id: ID!, $reason: String, $forRun: Boolean) {
    result: invocationApprove(id: $id, reason: $reason, forRun: $forRun) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Deny = graphql(
  `mutation InvocationDeny($id: ID!, $reason: String) {
    result: invocationDeny(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Cancel = graphql(
  `mutation InvocationCancel($id: ID!, $reason: String) {
    result: invocationCancel(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Reconcile = graphql(
  `mutation InvocationReconcile($id: ID!, $input: InvocationResultInput!) {
    result: invocationReconcile(id: $id, input: $input) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const AttachAudit = graphql(
  `mutation InvocationAuditAttach($id: ID!, $auditRef: String!, $reason: String) {
    result: invocationAuditAttach(id: $id, auditRef: $auditRef, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const findings = ["SUCCEEDED", "FAILED"] as const;

const Requests = graphql(`
  query CallReason($id: ID!) { invocation(id: $id) { history { nodes { action reason } } } }
`);

function RequestReason({ id }: { id: string }) {
  return (
    <Loaded part={part(useRead(Requests, { id }), "invocation", "history")} missing="Not recorded">
      {({ nodes }) => straight(nodes.find(({ action }) => action === "invocationRequest")?.reason ?? "None was given")}
    </Loaded>
  );
}

function callCommands({ id, run, tool }: Call) {
  const obstacle = tool && (tool.active ? !tool.healthy && "unhealthy" : "deactivated");
  return {
    approve: command(Approve, ({ form, reason }) => ({ id, reason, forRun: form.text("forRun") !== "" }), {
      label: "Approve",
      effect: obstacle
        ? `This version is ${obstacle}, so the call cannot start until that changes, even if you approve it.`
        : "The agent may then run the tool, with exactly these arguments.",
      done: "Call approved",
      fields: run && <Check name="forRun">Also approve this tool for the rest of the run, with any arguments</Check>,
      emphasis: "primary",
    }),
    deny: commandOn(id, Deny, {
      label: "Deny",
      effect: "The call never runs.",
      done: "Call denied",
      emphasis: "danger",
    }),
    reconcile: command(
      Reconcile,
      ({ form, reason }) => ({
        id,
        input: { outcome: form.member("outcome", findings), receiptRef: form.optional("receiptRef"), reason },
      }),
      {
        label: "Reconcile",
        effect:
          "Look in the other system for its effect, and record what you find. That is final, and releases its sandbox.",
        done: "Call reconciled",
        emphasis: "primary",
        fields: (
          <FieldRow>
            <Select name="outcome" label="What happened" of={findings} blank="Choose" required />
            <Field name="receiptRef" label="Receipt" hint="The other system's proof, if there is any." />
          </FieldRow>
        ),
      },
    ),
    withdraw: commandOn(id, Cancel, {
      label: "Withdraw",
      effect: "The call is cancelled before it starts.",
      done: "Call withdrawn",
      emphasis: "danger",
    }),
    audit: command(AttachAudit, ({ form, reason }) => ({ id, reason, auditRef: form.text("auditRef") }), {
      label: "Add evidence",
      effect: "The call is then kept for the longer retention period. The reference cannot be changed.",
      done: "Evidence attached",
      fields: <Field name="auditRef" label="Evidence" required />,
    }),
  };
}

/** Every action on a call, or with "next" only those that its state asks for. */
export function callActions(call: Call, which: "all" | "next") {
  const all = callCommands(call);
  const next: Partial<Record<Call["state"], Command[]>> = {
    AWAITING_APPROVAL: [all.approve, all.deny],
    AUTHORIZED: [all.withdraw],
    INDETERMINATE: [all.reconcile],
  };
  return {
    available: call.availableActions,
    commands: which === "all" ? Object.values(all) : (next[call.state] ?? []),
    subject: `call to ${call.toolId}`,
    review: (
      <Facts
        of={{
          Tool: `${call.toolId} ${call.toolVersion}`,
          Effect: <Effect of={call.effectiveClass} />,
          "Requested by": call.requestedBy,
          "Their reason": <RequestReason id={call.id} />,
          Lapses: call.lapsesAt && !call.runningSince && <When at={call.lapsesAt} />,
          Project: call.project?.id,
          Environment: call.environmentId,
          Policy: call.policyDecision && sentence(call.policyDecision.explanation),
          Arguments: <Arguments of={call} />,
        }}
      />
    ),
  };
}

export function Effect({ of }: { of: Schema<"SideEffectClass"> }) {
  return <Tag tone={of === "DESTRUCTIVE" ? "bad" : undefined}>{words(of)}</Tag>;
}

function Arguments({ of }: { of: Call }) {
  return of.arguments === null ? <span className="muted">Not recorded</span> : <Json value={of.arguments} />;
}

/** When the call began to run, after any wait for approval. Another application records only its request. */
export function runSince({ state, runningSince, startedAt }: FragmentOf<typeof CallRow>): string | null {
  return (
    runningSince ?? (["AWAITING_APPROVAL", "AUTHORIZED", "DENIED", "CANCELLED"].includes(state) ? null : startedAt)
  );
}

export const callColumns: Column<FragmentOf<typeof CallRow>>[] = [
  {
    header: "Call",
    cell: (call) => (
      <Stacked below={call.requestedBy ? `${call.toolVersion} · ${call.requestedBy}` : call.toolVersion}>
        <Ref kind="call" id={call.id}>
          {call.toolId}
        </Ref>
      </Stacked>
    ),
  },
  {
    header: "State",
    cell: (call) => (
      <Stacked below={call.reconciledBy ? `Reconciled by ${call.reconciledBy}` : call.failureClass}>
        <State of={call.state} />
      </Stacked>
    ),
  },
  { header: "Effect", cell: (call) => <Effect of={call.effectiveClass} /> },
  { header: "Project", cell: (call) => <Ref kind="project" id={call.project?.id} /> },
  { header: "Run", cell: (call) => <Ref kind="run" id={call.run?.id} focus={call.id} /> },
  { header: "Requested", kind: "figure", cell: (call) => <Ago at={call.startedAt} /> },
  {
    header: "Took",
    kind: "figure",
    cell: (call) => <Elapsed from={call.endedAt && runSince(call)} to={call.endedAt} />,
  },
];

export function CallFacts({ call }: { call: Call }) {
  const { approval, sandboxLease: sandbox } = call;
  const verdict = approval && `${approval.approved ? "Approved" : "Denied"} by ${approval.decidedBy}`;
  return (
    <Facts
      of={{
        Tool: <ToolRef toolId={call.toolId} version={call.toolVersion} />,
        Effect: (
          <span className="wrap">
            <Effect of={call.effectiveClass} />
            {call.declaredClass !== call.effectiveClass && `declared as ${words(call.declaredClass).toLowerCase()}`}
          </span>
        ),
        Policy: call.policyDecision && sentence(call.policyDecision.explanation),
        Rule: call.policyDecision?.ruleWhen && <code>{call.policyDecision.ruleWhen}</code>,
        Lapses: call.lapsesAt && !call.runningSince && !call.endedAt && <When at={call.lapsesAt} />,
        Approval: approval?.reason ? `${verdict}: ${approval.reason}` : verdict,
        Reconciled: call.reconciledBy && `Its outcome was not seen, and ${call.reconciledBy} recorded it`,
        Failure: call.failureClass,
        Retry: call.retry && sentence(call.retry.explanation),
        Arguments: <Arguments of={call} />,
        "Requested by": call.requestedBy,
        Environment: call.environmentId,
        Sandbox: sandbox && (
          <>
            {words(sandbox.kind)} in <Ref kind="workerPool" id={sandbox.poolId} />
          </>
        ),
        Requested: <When at={call.startedAt} />,
        Ended: call.endedAt && <When at={call.endedAt} />,
        Result: call.resultRef && <Reference to={call.resultRef} />,
        Receipt: call.receiptRef && <Reference to={call.receiptRef} />,
        "Audit evidence": call.auditRef && <Reference to={call.auditRef} />,
        Key: <code>{call.idempotencyKey}</code>,
        Id: <Copyable text={call.id} />,
      }}
    />
  );
}
