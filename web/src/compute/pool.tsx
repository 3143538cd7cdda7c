import { command, commandOn, noVersion } from "../api/command";
import { type FragmentOf, graphql, Refusal } from "../api/graphql";
import { Field, FieldRow, Select } from "../ui/form";

export const ComputePoolRow = graphql(`
  fragment ComputePoolRow on ComputePool {
    id kind state region securityBoundary gpuType gpuCount vramGb vramUsedGb cpuCores ramGb
    pricePerHourUsd utilization queueDepth coldStartSeconds endpointRef telemetryStale version
    cachedModels { model vramGb loadedAt lastUsedAt }
  }
`);
export type ComputePool = FragmentOf<typeof ComputePoolRow>;

/** A pool's reports of its load are not in the feed. */
export const telemetry = { everyMs: 10_000 };

const Upsert = graphql(
  `mutation ComputePoolUpsert($input: ComputePoolInput!, $expectedVersion: String) {
    result: computePoolUpsert(input: $input, expectedVersion: $expectedVersion) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Resume = graphql(
  `mutation ComputePoolResume($id: ID!, $reason: String) {
    result: computePoolResume(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Drain = graphql(
  `mutation ComputePoolDrain($id: ID!, $reason: String) {
    result: computePoolDrain(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Suspend = graphql(
  `mutation ComputePoolSuspend($id: ID!, $reason: String) {
    result: computePoolSuspend(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const TakeOffline = graphql(
  `mutation ComputePoolTakeOffline($id: ID!, $reason: String) {
    result: computePoolTakeOffline(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Retire = graphql(
  `mutation ComputePoolRetire($id: ID!, $reason: String) {
    result: computePoolRetire(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Warm = graphql(
  `mutation ComputePoolModelWarm($id: ID!, $input: ModelWarmInput!) {
    result: computePoolModelWarm(id: $id, input: $input) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Evict = graphql(
  `mutation ComputePoolModelEvict($id: ID!, $model: String!, $reason: String) {
    result: computePoolModelEvict(id: $id, model: $model, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const kinds = ["DEDICATED", "SHARED", "SERVERLESS", "SPOT"] as const;
export const boundaries = ["SHARED", "TENANT", "ISOLATED"] as const;
const whole = { type: "number", min: 0, required: true };

/** Adds a pool, or edits the one that is given unless someone else has since. */
export function savePool(pool?: ComputePool) {
  const fields = (
    <>
      <FieldRow>
        <Field name="id" label="Id" defaultValue={pool?.id} readOnly={pool !== undefined} required />
        <Select name="kind" label="Kind" of={kinds} defaultValue={pool?.kind} />
      </FieldRow>
      <FieldRow>
        <Field name="region" label="Region" defaultValue={pool?.region} required />
        <Select
          name="securityBoundary"
          label="Security boundary"
          of={boundaries}
          defaultValue={pool?.securityBoundary}
        />
      </FieldRow>
      <FieldRow>
        <Field name="gpuType" label="GPU type" defaultValue={pool?.gpuType} required />
        <Field name="gpuCount" label="GPUs" defaultValue={pool?.gpuCount} {...whole} />
        <Field name="vramGb" label="Total VRAM, GB" defaultValue={pool?.vramGb} {...whole} />
      </FieldRow>
      <FieldRow>
        <Field name="cpuCores" label="CPU cores" defaultValue={pool?.cpuCores} {...whole} />
        <Field name="ramGb" label="Memory, GB" defaultValue={pool?.ramGb} {...whole} />
      </FieldRow>
      <FieldRow>
        <Field
          name="pricePerHourUsd"
          label="US dollars an hour"
          defaultValue={pool?.pricePerHourUsd}
          step={0.0001}
          {...whole}
        />
        <Field name="coldStartSeconds" label="Cold start, seconds" defaultValue={pool?.coldStartSeconds} {...whole} />
      </FieldRow>
      <Field name="endpointRef" label="Endpoint" defaultValue={pool?.endpointRef} required />
    </>
  );
  return command(
    Upsert,
    ({ form, ...submission }) => ({
      expectedVersion: pool?.version ?? noVersion,
      input: {
        ...submission,
        id: pool?.id ?? form.text("id"),
        kind: form.member("kind", kinds),
        region: form.text("region"),
        securityBoundary: form.member("securityBoundary", boundaries),
        gpuType: form.text("gpuType"),
        gpuCount: form.number("gpuCount"),
        vramGb: form.number("vramGb"),
        cpuCores: form.number("cpuCores"),
        ramGb: form.number("ramGb"),
        pricePerHourUsd: form.text("pricePerHourUsd"),
        coldStartSeconds: form.number("coldStartSeconds"),
        endpointRef: form.text("endpointRef"),
      },
    }),
    pool
      ? {
          label: "Edit",
          effect: "If its VRAM shrinks, models are evicted until the rest fit.",
          done: "Pool saved",
          fields,
        }
      : {
          label: "Add GPU pool",
          effect: "The pool takes placements at once.",
          done: "Pool added",
          emphasis: "primary",
          fields,
        },
  );
}

export function poolCommands(pool: ComputePool) {
  const { id } = pool;
  const emphasis = "danger";
  return [
    commandOn(id, Resume, {
      label: "Resume",
      effect: "It takes placements again.",
      done: "Pool ready",
      emphasis: "primary",
    }),
    commandOn(id, Drain, {
      label: "Drain",
      effect: "It takes no new placements, and keeps its models.",
      done: "Pool draining",
      emphasis,
    }),
    commandOn(id, Suspend, {
      label: "Suspend",
      effect: "Records that it is scaled to zero. Its models are evicted, and a placement wakes it.",
      done: "Pool suspended",
      emphasis,
    }),
    commandOn(id, TakeOffline, {
      label: "Take offline",
      effect: "Records that it is stopped. Its models are evicted.",
      done: "Pool offline",
      emphasis,
    }),
    savePool(pool),
    commandOn(id, Retire, { label: "Retire", effect: "It goes out of use for good.", done: "Pool retired", emphasis }),
  ];
}

export function warmModel(id: string) {
  return command(
    Warm,
    ({ form, ...submission }) => ({
      id,
      input: { ...submission, model: form.text("model"), vramGb: form.number("vramGb") },
    }),
    {
      label: "Load a model",
      effect: "The least recently used models are evicted until it fits.",
      done: "Model loaded",
      fields: (
        <FieldRow>
          <Field name="model" label="Model" required />
          <Field name="vramGb" label="VRAM, GB" {...whole} />
        </FieldRow>
      ),
    },
  );
}

export function evictModel(id: string, model: string) {
  return command(Evict, ({ reason }) => ({ id, model, reason }), {
    label: "Evict",
    effect: "Its next placement on this pool is a cold start.",
    done: "Model evicted",
    emphasis: "danger",
  });
}
