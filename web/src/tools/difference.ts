import { jsonText } from "../api/digits";
import { visible } from "../format";

export interface Difference {
  path: string;
  was?: string;
  is?: string;
}

const shown = (value: unknown) => visible(jsonText(value));

function members(value: unknown): Map<string, unknown> | undefined {
  return typeof value === "object" && value !== null && !Array.isArray(value)
    ? new Map(Object.entries(value))
    : undefined;
}

/** The places at which two JSON values differ. */
export function differences(was: unknown, is: unknown, path: string[] = []): Difference[] {
  const [before, after] = [members(was), members(is)];
  if (before && after) {
    return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
      differences(before.get(key), after.get(key), [...path, shown(key).slice(1, -1)]),
    );
  }
  const [from, to] = [was, is].map((value) => (value === undefined ? undefined : shown(value)));
  return from === to ? [] : [{ path: path.join("."), was: from, is: to }];
}
