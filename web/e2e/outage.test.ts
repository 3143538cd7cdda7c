import { expect, test } from "vitest";
import { graphql } from "../src/api/graphql";
import { openPage, search, visit } from "./browser";
import { caller, Installation, known } from "./servers";

const ShippedRun = graphql(`
  query ShippedRun {
    rollouts(filter: { states: [HALTED] }, first: 1) { nodes { sourceRun { id invocations(first: 1) { nodes { id } } } } }
  }
`);

test("a stopped subgraph spoils only its own panels, never looks empty, and comes back by itself", async () => {
  const data = new Installation();
  const token = data.token("acme");
  data.run("seed", "--runs", "150");
  const tools = await data.start(["subgraph", "tools"]);
  const server = await data.start(["serve"], { config: { subgraphs: { tools: { url: `${tools.url}/graphql` } } } });
  const run = known((await caller(server, token)(ShippedRun, {})).rollouts?.nodes[0]?.sourceRun);
  const page = await openPage(server, { token });
  const unavailable = "The tools service is unavailable";
  await tools.stop();

  await visit(page, "/");
  await page.getByRole("region", { name: "Tools", exact: true }).getByText(unavailable).waitFor();
  await page
    .getByRole("region", { name: "Rollouts in trouble" })
    .getByRole("button", { name: "Resume" })
    .first()
    .waitFor();

  await visit(page, "/tools/calls");
  expect(await page.locator(".panel").innerText()).toContain(unavailable);
  await search(page, known(run.invocations?.nodes[0]).id);
  await page.getByRole("heading", { name: "Search" }).waitFor();
  await page.getByText(unavailable).waitFor();

  await visit(page, `/runs/${run.id}`);
  const stage = (name: string) => page.getByRole("listitem", { name }).innerText();
  expect(await stage("Tools")).toContain("Unavailable");
  expect(await stage("Change")).toContain("Merged");
  const timeline = page.getByRole("region", { name: "Timeline" });
  expect(await timeline.innerText()).toMatch(new RegExp(`${unavailable}.*Run lease`, "s"));

  await data.start(["subgraph", "tools"], { at: tools });
  await timeline.locator("[data-kind=call]").first().waitFor();
  expect(await timeline.innerText()).not.toContain(unavailable);
});
