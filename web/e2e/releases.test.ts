import { beforeAll, expect, test } from "vitest";
import { graphql } from "../src/api/graphql";
import { act, axeFindings, openPage, visit } from "./browser";
import { caller, Installation, known, type Server } from "./servers";

const Merged = graphql(`
  query Merged {
    proposals(filter: { states: [MERGED] }, first: 30) { nodes { mergedCommit agentRelease { id } run { toolUses { toolId toolVersion } } } }
  }
`);
const Plan = graphql(`
  mutation Plan($commits: [String!]) {
    rolloutPlan(input: { productId: "gated", kind: ASSET_RELEASE, targetAssetReleaseId: "v2", commits: $commits, waves: [{ instanceIds: ["a"], bakeMinutes: 0 }] }) {
      rollout { id } userErrors { message }
    }
  }
`);
const Finish = graphql(`
  mutation Finish($id: ID!) {
    rolloutStart(id: $id) { userErrors { message } }
    rolloutInstanceReport(id: $id, input: { instanceId: "a", healthy: true }) { userErrors { message } }
  }
`);
const Contest = graphql(`
  mutation Contest {
    workerPoolUpsert(input: { id: "tight", kind: AGENT, securityBoundary: "t", region: "r", nodeProfile: "n", nodeCpu: "1", nodeMemoryGb: "1", minSize: 0, maxSize: 1, currentSize: 1 }) { userErrors { message } }
    quotaSet(input: { projectId: "batch", concurrentRuns: 0, borrowRuns: 2 }) { userErrors { message } }
    batch: leaseRequest(input: { projectId: "batch", holderKind: RUN, holderId: "nightly", poolId: "tight", cpu: "1", memoryGb: "1", ttlSeconds: 600, preemptible: true }) { userErrors { message } }
    urgent: leaseRequest(input: { projectId: "urgent", holderKind: RUN, holderId: "hotfix", poolId: "tight", cpu: "1", memoryGb: "1", ttlSeconds: 600, priority: 5 }) {
      lease { id } userErrors { message }
    }
  }
`);

const data = new Installation();
const token = data.token("acme");
let server: Server;
beforeAll(async () => {
  data.run("seed", "--runs", "150");
  server = await data.start(["serve"]);
});

test("an approver sees the changes and overrides a gate, and the evidence then tells what was carried", async () => {
  const api = caller(server, data.run("token", "--tenant", "acme", "--subject", "planner", "--role", "admin").trim());
  const merged = known((await api(Merged, {})).proposals).nodes;
  const page = await openPage(server, { token });
  await visit(page, "/rollouts");
  await page.getByRole("button", { name: "Set gates" }).click();
  await page.getByRole("dialog").getByLabel("Product", { exact: true }).fill("gated");
  await page.getByRole("dialog").getByLabel("Known origin").check();
  await page.getByRole("dialog").getByRole("button", { name: "Set gates" }).click();
  await page.getByRole("row", { name: "gated" }).getByText("Known origin").waitFor();

  const commits = ["f".repeat(40), ...merged.map(({ mergedCommit }) => known(mergedCommit))];
  const { id } = known((await api(Plan, { commits })).rolloutPlan?.rollout);
  await visit(page, `/rollouts/${id}`);
  const gates = page.getByRole("region", { name: "Gates" });
  const changes = page.getByRole("region", { name: "Changes" });
  await gates.getByText("Failed").waitFor();
  await changes.getByRole("button", { name: `Show all ${commits.length}` }).click();
  await changes.getByText("Not from an agent").waitFor();
  expect(await axeFindings(page)).toEqual([]);
  await act(page, "Override", { Reason: "a hotfix by a person" });
  await gates.getByText("Overridden", { exact: true }).waitFor();
  await act(page, "Approve");
  await page.getByRole("button", { name: "Start", exact: true }).waitFor();
  await api(Finish, { id });
  await changes.getByRole("link", { name: "Download the evidence" }).waitFor();
  await changes
    .getByRole("button", { name: `Show all ${commits.length}` })
    .or(changes.getByText("Not from an agent"))
    .waitFor();

  const { agentRelease, run } = known(merged[0]);
  const tool = known(run?.toolUses?.[0]);
  for (const path of [
    `/releases/${encodeURIComponent(known(agentRelease).id)}`,
    `/tools/versions/${encodeURIComponent(tool.toolId)}/${tool.toolVersion}`,
  ]) {
    await visit(page, path);
    await page
      .getByRole("region", { name: "Rollouts that carry its work" })
      .getByRole("link", { name: "gated" })
      .waitFor();
  }
});

test("a waiter and its victim name each other, and the quota shows who borrows", async () => {
  const { id } = known((await caller(server, token)(Contest, {})).urgent?.lease);
  const page = await openPage(server, { token });
  await visit(page, `/capacity/leases/${id}`);
  await page.getByText("Takes the place of").waitFor();
  await page.getByRole("link", { name: "nightly" }).click();
  await page.getByRole("link", { name: "hotfix" }).waitFor();
  expect(await page.getByRole("region", { name: "Lease" }).innerText()).toMatch(/Gives way to[\s\S]*over its quota/);
  await visit(page, "/capacity/quotas");
  await page
    .getByRole("row", { name: "batch" })
    .first()
    .getByText(/Borrows \d of 2/)
    .waitFor();
});
