import { CombinedError } from "urql";
import { expect, test } from "vitest";
import { type Answer, headline, part, unreachable } from "./part";

type List = { nodes: { pool: string | null }[] } | null;
type Data = { run: { leases: List; calls: List } | null };

function answer(data: Data | undefined, ...paths: ((string | number)[] | undefined)[]): Answer<Data> {
  const extensions = { code: "UNAVAILABLE", service: "tools" };
  return {
    data,
    error: new CombinedError({ graphQLErrors: paths.map((path) => ({ message: "down", path, extensions })) }),
  };
}

test("an outage spoils its own field and no other", () => {
  const partial = answer({ run: { leases: { nodes: [] }, calls: null } }, ["run", "calls"]);
  expect(part(partial, "run", "leases")).toEqual({ value: { nodes: [] }, loading: false, gaps: [] });
  expect(headline(part(partial, "run", "calls").failure ?? unreachable)).toBe("The tools service is unavailable");
});

test.each([[["run"]], [undefined]])("an error at %j explains every field below it", (path) => {
  expect(part(answer({ run: null }, path), "run", "leases").failure?.service).toBe("tools");
});

test("errors inside a value are its gaps, once for each cause", () => {
  const data = { run: { leases: { nodes: [{ pool: null }, { pool: null }] }, calls: null } };
  const leases = part(answer(data, ...[0, 1].map((at) => ["run", "leases", "nodes", at, "pool"])), "run", "leases");
  expect(leases.failure).toBeUndefined();
  expect(leases.gaps).toHaveLength(1);
});

test("loading, missing and unreachable are told apart", () => {
  expect(part<Data, "run">({}, "run")).toMatchObject({ loading: true, failure: undefined });
  expect(part<Data, "run">({ data: { run: null } }, "run")).toMatchObject({ loading: false, failure: undefined });
  expect(part<Data, "run">({ error: new CombinedError({ networkError: new Error() }) }, "run").failure).toBe(
    unreachable,
  );
});
