import { expect, test } from "vitest";
import { Entries } from "../ui/form";
import { planOf } from "./plan";

function entries(fields: Record<string, string>): Entries {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
  return new Entries(data);
}

test("a GUID is a product release, and a part of a minute bakes in seconds", () => {
  const target = "0198c0de-0000-7000-8000-0123456789ab";
  const form = entries({ target, "instances-4": "a, b\nc", "bake-4": "0.5" });
  expect(planOf(form, { byShare: false, waves: [4], guards: [] })).toMatchObject({
    kind: "PRODUCT_RELEASE",
    targetReleaseId: target,
    waves: [{ instanceIds: ["a", "b", "c"], bakeMinutes: 0, bakeSeconds: 30 }],
  });
});

test("a bound of 0 is a bound, and a blank one is none", () => {
  const form = entries({ target: "agent@2", "guard-0": "errors", "max-0": "0", "min-0": " " });
  expect(planOf(form, { byShare: true, waves: [], guards: [0] })).toMatchObject({
    kind: "ASSET_RELEASE",
    guards: [{ name: "errors", min: null, max: 0, onBreach: "HALT" }],
  });
});
