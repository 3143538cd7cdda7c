import { beforeAll, expect, test } from "vitest";
import { graphql } from "../src/api/graphql";
import { act, openPage, search, visit } from "./browser";
import { caller, Installation, known, type Server } from "./servers";

const Start = graphql(`
  mutation Start($title: String) {
    runStart(input: { projectId: "search", title: $title, agentReleaseId: "helper@9", budgetUsd: "10" }) { run { id } userErrors { message } }
  }
`);
const Work = graphql(`
  mutation Work($id: ID!) {
    runUsageReport(id: $id, input: { idempotencyKey: "1", model: "large", costUsd: "2.5" }) { userErrors { message } }
    leaseRequest(input: { projectId: "search", runId: $id, holderKind: RUN, holderId: "h", poolId: "builds", cpu: "1", memoryGb: "1", ttlSeconds: 600 }) {
      userErrors { message }
    }
  }
`);

const data = new Installation();
const token = data.token("acme");
let server: Server;
beforeAll(async () => {
  data.run("seed", "--runs", "120");
  server = await data.start(["serve"]);
});

test("the list has each run once, over its pages", async () => {
  const page = await openPage(server, { token });
  const links = () =>
    page.locator("tbody td:first-child a").evaluateAll((all) => all.map((a) => a.getAttribute("href")));
  await visit(page, "/runs");
  const first = await links();
  await page.getByRole("button", { name: "Next" }).click();
  await expect.poll(async () => (await links()).length).toBe(30);
  expect(new Set([...first, ...(await links())]).size).toBe(80);
});

test("a run is found by its short id, shows its cost, and is stopped", async () => {
  const api = caller(server, token);
  const { id } = known((await api(Start, { title: "Tidy <b>the</b> index" })).runStart?.run);
  await api(Work, { id });
  const page = await openPage(server, { token });
  await visit(page, "/");
  await search(page, id.slice(-8));
  await page.getByRole("heading", { name: "Tidy <b>the</b> index" }).waitFor();
  const cost = page.getByRole("region", { name: "Cost" });
  await cost.getByText("unpriced").waitFor();
  expect(await cost.innerText()).toMatch(/\$2\.50[\s\S]*\$10\.00/);

  await act(page, "Stop", { Reason: "it loops" });
  await page.locator(".notice").getByText("It loops").first().waitFor();
  await page.getByText("Revoked").first().waitFor();

  await visit(page, "/scorecards");
  expect(await page.getByRole("row", { name: "helper@9" }).innerText()).toContain("$2.50");
  await page.locator(".recharts-bar-rectangle path").first().waitFor();
});

test("the five alone say that the runs service is not running", async () => {
  const urls: string[] = [];
  for (const name of ["capacity", "compute", "tools", "pipelines", "rollouts"]) {
    urls.push("--url", `${name}=${(await data.start(["subgraph", name])).url}/graphql`);
  }
  const gateway = await data.start([
    "gateway",
    "--web",
    "--supergraph",
    data.file("five.graphql", data.run("compose", ...urls)),
  ]);
  const page = await openPage(gateway, { token, expectedErrors: /400/ });
  await visit(page, "/runs");
  await page.getByText("Not running here").waitFor();
  await visit(page, "/capacity/leases");
  await page.locator("tbody a[href^='/runs/']").first().click();
  await page.getByRole("region", { name: "Lineage" }).waitFor();
  await page.getByRole("region", { name: "Cost" }).getByText("Not running here").waitFor();
  const run = page.url().split("?")[0] ?? "";
  await visit(page, "/projects/nobody");
  await page.getByText("Nothing in this tenant names this project").waitFor();
  await search(page, run.slice(-36));
  await page.waitForURL(run);
  await visit(page, "/");
  await page.getByRole("region", { name: "Rollouts in trouble" }).waitFor();
  expect(await page.locator("main").innerText()).not.toMatch(/Not up to date|unavailable/);
  expect(data.runWith({ RUNGRAPH_TOKEN: token }, "list", "attention", "--url", gateway.url)).toContain(
    "rollout halted",
  );
});
