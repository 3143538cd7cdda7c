import { expect, test } from "vitest";
import { membersIn, parseParams, stringifyParams, timeRange } from "./address";

test("values come back from the address as the same text, and blank ones are dropped", () => {
  const search = stringifyParams({ commit: "1e50312", state: "A,B", pull: "a/b#1", holder: "", after: undefined });
  expect(search).toBe("?commit=1e50312&state=A,B&pull=a%2Fb%231");
  expect(parseParams(search)).toEqual({ commit: "1e50312", state: "A,B", pull: "a/b#1" });
});

test("a value that is no member is ignored", () => {
  expect(membersIn("B,nonsense,A", ["A", "B", "C"])).toEqual(["A", "B"]);
});

test("a period counts back from the minute, and a day is a local one", () => {
  expect(timeRange({ since: "1h" }, Date.parse("2026-03-01T12:00:30Z"))).toEqual({ from: "2026-03-01T11:00:00.000Z" });
  expect(timeRange({ day: "2026-03-31" }, 0)).toEqual({
    from: new Date(2026, 2, 31).toISOString(),
    to: new Date(2026, 3, 1).toISOString(),
  });
});

test.each([{ day: "2026-13-45" }, { day: "yesterday" }, { since: "constructor" }, {}])(
  "%j is no time range",
  (params) => {
    expect(timeRange(params, 0)).toBeUndefined();
  },
);
