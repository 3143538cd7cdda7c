import type { Schema } from "../api/graphql";
import { isGuid } from "../format";
import type { Entries } from "../ui/form";

export const breachActions = ["HALT", "ROLL_BACK"] as const;

/** The rows of the form, by the keys in their fields' names. */
export interface Rows {
  /** Whether the waves are shares of one list, and not lists of their own. */
  byShare: boolean;
  waves: readonly number[];
  guards: readonly number[];
}

/** The plan that the form describes. A GUID is a product release; any other target is an agent or tool release. */
export function planOf(form: Entries, rows: Rows): Schema<"RolloutPlanInput"> {
  const target = form.text("target");
  const deadline = form.optionalNumber("progressDeadlineSeconds");
  const waves = rows.byShare
    ? {
        instanceIds: form.list("instanceIds"),
        percentages: rows.waves.map((key) => ({ percent: form.number(`percent-${key}`), ...bakeOf(form, key) })),
      }
    : { waves: rows.waves.map((key) => ({ instanceIds: form.list(`instances-${key}`), ...bakeOf(form, key) })) };
  return {
    productId: form.text("productId"),
    ...(isGuid(target)
      ? { kind: "PRODUCT_RELEASE", targetReleaseId: target }
      : { kind: "ASSET_RELEASE", targetAssetReleaseId: target }),
    [isGuid(form.text("previous")) ? "previousReleaseId" : "previousAssetReleaseId"]: form.optional("previous"),
    sourceRunId: form.optional("sourceRunId"),
    commits: form.text("commits") ? form.list("commits") : undefined,
    progressDeadlineSeconds: deadline === null ? null : Math.round(deadline * 60),
    ...waves,
    guards: rows.guards.map((key) => ({
      name: form.text(`guard-${key}`),
      min: form.optionalNumber(`min-${key}`),
      max: form.optionalNumber(`max-${key}`),
      query: form.optional(`query-${key}`),
      onBreach: form.member(`onBreach-${key}`, breachActions),
    })),
    reason: form.optional("reason"),
  };
}

const rowFields: Record<string, string> = {
  name: "guard",
  bakeMinutes: "bake",
  bakeSeconds: "bake",
  instanceIds: "instances",
};

/** The names of the fields that the API's path to a part of a plan may stand for, of which the last is the most likely. */
export function fieldsAt(path: readonly string[], rows: Rows): string[] {
  const [, list = "", index, part = ""] = path;
  const key = (list === "guards" ? rows.guards : rows.waves)[Number(index)];
  if (key === undefined || list === "instanceIds" || list === "commits")
    return [list.replace(/^(target|previous).*/, "$1")];
  return [list === "guards" ? "min" : "instances", rowFields[part] ?? part].map((name) => `${name}-${key}`);
}

function bakeOf(form: Entries, key: number) {
  const minutes = form.number(`bake-${key}`);
  return Number.isInteger(minutes)
    ? { bakeMinutes: minutes }
    : { bakeMinutes: 0, bakeSeconds: Math.round(minutes * 60) };
}
