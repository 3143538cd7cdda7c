import { command, commandOn, noVersion } from "../api/command";
import { Available, type FragmentOf, graphql, Refusal } from "../api/graphql";
import { number, whole } from "../format";
import { Field, FieldRow } from "../ui/form";
import { Meter } from "../ui/text";

export const QuotaLimits = graphql(
  `fragment QuotaLimits on Quota {
    id version source concurrentRuns concurrentSandboxes cpuPerAttempt memoryGbPerAttempt executionMinutesPerDay borrowRuns maxPriority
    project { id }
    availableActions { ...Available }
  }`,
  [Available],
);
export type Quota = FragmentOf<typeof QuotaLimits>;

export const QuotaUse = graphql(`
  fragment QuotaUse on QuotaUsage { runs runsOverQuota sandboxes executionMinutesToday }
`);

const Save = graphql(
  `mutation QuotaSet($input: QuotaInput!, $expectedVersion: String) {
    result: quotaSet(input: $input, expectedVersion: $expectedVersion) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Delete = graphql(
  `mutation QuotaDelete($id: ID!, $reason: String) {
    result: quotaDelete(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

/** Edits a quota, or sets a new one, for the given project to begin with. */
export function saveQuota(quota: Quota | null, projectId?: string) {
  const limit = (name: Exclude<keyof Quota, "project" | "availableActions">, label: string, step = 1) => (
    <Field
      name={name}
      label={label}
      type="number"
      min={0}
      step={step}
      placeholder="No limit"
      defaultValue={quota?.[name] ?? ""}
    />
  );
  const fields = (
    <>
      {!quota && (
        <Field
          name="projectId"
          label="Project"
          defaultValue={projectId}
          hint="Leave it blank to limit the whole tenant."
        />
      )}
      <FieldRow>
        {limit("concurrentRuns", "Runs at once")}
        {limit("concurrentSandboxes", "Sandboxes at once")}
        {limit("executionMinutesPerDay", "Minutes a day")}
      </FieldRow>
      <FieldRow>
        {limit("cpuPerAttempt", "CPU an attempt", 0.01)}
        {limit("memoryGbPerAttempt", "GB an attempt", 0.01)}
      </FieldRow>
      <FieldRow>
        {limit("maxPriority", "Highest priority")}
        <Field
          name="borrowRuns"
          label="Runs to borrow"
          type="number"
          min={0}
          placeholder="None"
          defaultValue={quota?.borrowRuns || ""}
        />
      </FieldRow>
    </>
  );
  return command(
    Save,
    ({ form, ...submission }) => ({
      expectedVersion: quota ? quota.version : noVersion,
      input: {
        ...submission,
        source: quota?.source,
        projectId: quota ? quota.project?.id : form.optional("projectId"),
        concurrentRuns: form.optionalNumber("concurrentRuns"),
        concurrentSandboxes: form.optionalNumber("concurrentSandboxes"),
        executionMinutesPerDay: form.optionalNumber("executionMinutesPerDay"),
        borrowRuns: form.optionalNumber("borrowRuns"),
        maxPriority: form.optionalNumber("maxPriority"),
        cpuPerAttempt: form.optional("cpuPerAttempt"),
        memoryGbPerAttempt: form.optional("memoryGbPerAttempt"),
      },
    }),
    {
      label: quota ? "Edit" : "Set a quota",
      effect:
        "A higher limit admits waiting leases at once. A lower one evicts nothing, but a waiting lease that is above the limit for an attempt is denied for good. 0 allows none.",
      done: "Quota saved",
      emphasis: quota ? undefined : "primary",
      fields,
    },
  );
}

export function quotaActions(quota: Quota) {
  const remove = commandOn(quota.id, Delete, {
    label: "Delete",
    effect: "Every limit at this level goes, and leases that waited for them are admitted.",
    done: "Quota deleted",
    emphasis: "danger",
  });
  return {
    available: quota.availableActions,
    commands: [saveQuota(quota), remove],
    subject: `the quota of ${quota.project?.id ?? "the tenant"}`,
  };
}

export function Against({ used, limit }: { used: number | string | undefined; limit: number | null | undefined }) {
  const amount = used === undefined ? "?" : whole(used);
  if (limit === null || limit === undefined) {
    return (
      <span className="figure">
        {amount} <span className="muted">· no limit</span>
      </span>
    );
  }
  return <Meter share={limit === 0 ? 1 : Number(used ?? 0) / limit}>{`${amount} of ${number(limit)}`}</Meter>;
}
