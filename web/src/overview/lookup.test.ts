import { expect, test } from "vitest";
import { lookupOf } from "./lookup";

test.each([
  ["{0198C0DE-0000-7000-8000-0123456789AB}", "guid name"],
  ["1e50312", "commit name"],
  ["https://github.com/acme/shop/commit/1e50312", "commit"],
  ["acme/shop#12", "pullRequest name"],
  ["https://github.com/acme/shop/pull/12/files", "pullRequest"],
  ["https://dev.azure.com/acme/shop/_git/shop/pullrequest/12", "pullRequest"],
  ["github.com/acme/shop/pull/12.", "pullRequest"],
  ["https://github.com/acme/shop/actions/runs/7/job/8", "build"],
  ["coding-agent@2.5.1", "name"],
  ["https://example.com/", ""],
])("%s is looked up as: %s", (pasted, shapes) => {
  const asked = Object.entries(lookupOf(pasted)).filter(([, value]) => value === true);
  expect(asked.map(([shape]) => shape).join(" ")).toBe(shapes);
});

test("a tool's version follows its last @", () => {
  expect(lookupOf("@scope/search@1.2")).toMatchObject({ tool: "@scope/search", version: "1.2" });
});
