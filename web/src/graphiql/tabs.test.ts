import { expect, test } from "vitest";
import source from "../../../graph/questions.graphql?raw";
import { graphiqlLink, linkedTab } from "./link";
import { questionTabs } from "./questions";

test("each question is a tab with its own comment and its required variables", () => {
  const tabs = questionTabs(source, (operation) => ({ rollout: `id for ${operation}` }));
  expect(tabs).toHaveLength(10);
  expect(tabs[0]?.query).toMatch(/^# This rollout halted\. What produced it\?\nquery Lineage/);
  expect(JSON.parse(tabs[2]?.variables ?? "")).toEqual({ toolId: "", version: "" });
  expect(JSON.parse(tabs[9]?.variables ?? "")).toEqual({ rollout: "id for Watch" });
  for (const { query } of tabs) expect(source).toContain(query);
});

test("a link carries its operation and variables", () => {
  const query = 'query Q($id: ID!) { run(id: $id) { id } } # "a+b" & c';
  const { search } = new URL(graphiqlLink(query, { id: "é&=" }), "http://localhost");
  expect(linkedTab(search)).toEqual({ query, variables: '{\n  "id": "é&="\n}' });
});

test.each(['{"n":9007199254740993}', "{not json"])("the variables %s stay as they came", (variables) => {
  expect(linkedTab(`?${new URLSearchParams({ query: "{ a }", variables })}`)?.variables).toBe(variables);
});
