export interface Difference {
  path: string;
  was?: string;
  is?: string;
}

/** JSON text in which a character that draws nothing can be seen. */
function visible(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\p{Cf}\p{Co}\p{Variation_Selector}]/gu,
    (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`,
  );
}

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
      differences(before.get(key), after.get(key), [...path, visible(key).slice(1, -1)]),
    );
  }
  const [from, to] = [was, is].map((value) => (value === undefined ? undefined : visible(value)));
  return from === to ? [] : [{ path: path.join("."), was: from, is: to }];
}
