import { expect, test } from "vitest";
import { differences } from "./difference";

test("a difference names its place, and shows what would draw nothing", () => {
  const was = { name: "get", description: "Gets.", annotations: { readOnlyHint: true } };
  const is = { name: "get", description: "Gets.\u{e0041}", annotations: { title: "Get" } };
  expect(differences(was, is)).toEqual([
    { path: "description", was: '"Gets."', is: '"Gets.\\u{e0041}"' },
    { path: "annotations.readOnlyHint", was: "true" },
    { path: "annotations.title", is: '"Get"' },
  ]);
});
