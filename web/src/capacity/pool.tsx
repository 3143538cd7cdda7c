import { command, commandOn, noVersion } from "../api/command";
import { type FragmentOf, graphql, Refusal } from "../api/graphql";
import { Field, FieldRow, Select } from "../ui/form";

export const WorkerPoolRow = graphql(`
  fragment WorkerPoolRow on WorkerPool {
    id kind state region securityBoundary nodeProfile nodeCpu nodeMemoryGb nodePricePerHourUsd
    minSize maxSize currentSize desiredSize utilization queueLength version
  }
`);
export type WorkerPool = FragmentOf<typeof WorkerPoolRow>;

const Upsert = graphql(
  `mutation WorkerPoolUpsert($input: WorkerPoolInput!, $expectedVersion: String) {
    result: workerPoolUpsert(input: $input, expectedVersion: $expectedVersion) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Resize = graphql(
  `mutation WorkerPoolResize($id: ID!, $currentSize: Int!, $reason: String) {
    result: workerPoolResize(id: $id, currentSize: $currentSize, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Activate = graphql(
  `mutation WorkerPoolActivate($id: ID!, $reason: String) {
    result: workerPoolActivate(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Drain = graphql(
  `mutation WorkerPoolDrain($id: ID!, $reason: String) {
    result: workerPoolDrain(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const TakeOffline = graphql(
  `mutation WorkerPoolTakeOffline($id: ID!, $reason: String) {
    result: workerPoolTakeOffline(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Retire = graphql(
  `mutation WorkerPoolRetire($id: ID!, $reason: String) {
    result: workerPoolRetire(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const kinds = ["AGENT", "SANDBOX", "BUILD"] as const;
const whole = { type: "number", min: 0, required: true };
const amount = { ...whole, step: 0.01 };

/** Adds a pool, or edits the one that is given. */
export function savePool(pool?: WorkerPool) {
  const fields = (
    <>
      <FieldRow>
        <Field name="id" label="Id" defaultValue={pool?.id} readOnly={pool !== undefined} required />
        <Select name="kind" label="Kind" of={kinds} defaultValue={pool?.kind} />
      </FieldRow>
      <FieldRow>
        <Field name="region" label="Region" defaultValue={pool?.region} required />
        <Field
          name="securityBoundary"
          label="Security boundary"
          defaultValue={pool?.securityBoundary ?? "Tenant"}
          required
        />
      </FieldRow>
      <FieldRow>
        <Field name="nodeProfile" label="Machine type" defaultValue={pool?.nodeProfile} required />
        <Field name="nodeCpu" label="CPU a node" defaultValue={pool?.nodeCpu ?? ""} {...amount} />
        <Field name="nodeMemoryGb" label="GB a node" defaultValue={pool?.nodeMemoryGb ?? ""} {...amount} />
      </FieldRow>
      <FieldRow>
        <Field name="currentSize" label="Nodes now" defaultValue={pool?.currentSize ?? 1} {...whole} />
        <Field name="minSize" label="Fewest nodes" defaultValue={pool?.minSize ?? 0} {...whole} />
        <Field name="maxSize" label="Most nodes" defaultValue={pool?.maxSize ?? 1} {...whole} />
      </FieldRow>
      <Field
        name="nodePricePerHourUsd"
        label="US dollars an hour for a node"
        placeholder="Unpriced"
        defaultValue={pool?.nodePricePerHourUsd ?? ""}
      />
    </>
  );
  return command(
    Upsert,
    ({ form, ...submission }) => ({
      expectedVersion: pool ? pool.version : noVersion,
      input: {
        ...submission,
        id: pool?.id ?? form.text("id"),
        kind: form.member("kind", kinds),
        region: form.text("region"),
        securityBoundary: form.text("securityBoundary"),
        nodeProfile: form.text("nodeProfile"),
        nodeCpu: form.text("nodeCpu"),
        nodeMemoryGb: form.text("nodeMemoryGb"),
        nodePricePerHourUsd: form.optional("nodePricePerHourUsd"),
        currentSize: form.number("currentSize"),
        minSize: form.number("minSize"),
        maxSize: form.number("maxSize"),
      },
    }),
    pool
      ? {
          label: "Edit",
          effect: "Waiting leases that are larger than the new nodes are denied.",
          done: "Pool saved",
          fields,
        }
      : {
          label: "Add worker pool",
          effect: "The pool grants leases at once.",
          done: "Pool added",
          emphasis: "primary",
          fields,
        },
  );
}

export function poolCommands(pool: WorkerPool) {
  const { id } = pool;
  return [
    commandOn(id, Activate, {
      label: "Activate",
      effect: "It grants leases again.",
      done: "Pool active",
      emphasis: "primary",
    }),
    command(Resize, ({ form, reason }) => ({ id, reason, currentSize: form.number("currentSize") }), {
      label: "Resize",
      effect: "Records how many nodes it has. A larger pool admits waiting leases, and a smaller one evicts nothing.",
      done: "Pool resized",
      fields: <Field name="currentSize" label="Nodes" defaultValue={pool.currentSize} max={pool.maxSize} {...whole} />,
    }),
    commandOn(id, Drain, {
      label: "Drain",
      effect: "It grants no new leases. Those that are held can still be renewed, and requests wait.",
      done: "Pool draining",
      emphasis: "danger",
    }),
    commandOn(id, TakeOffline, {
      label: "Take offline",
      effect: "It neither grants nor renews. Leases that are held run out, and requests wait.",
      done: "Pool offline",
      emphasis: "danger",
    }),
    savePool(pool),
    commandOn(id, Retire, {
      label: "Retire",
      effect: "It closes for good, and the leases that wait for it are denied.",
      done: "Pool retired",
      emphasis: "danger",
    }),
  ];
}
