import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { graphql } from "../src/api/graphql";
import { axeFindings, openPage, search, settle, visit } from "./browser";
import { caller, Installation, known, type Server } from "./servers";

const Examples = graphql(`
  query Examples {
    rollouts(filter: { states: [HALTED] }, first: 1) {
      nodes {
        id
        sourceRun {
          id
          leases(first: 1) { nodes { id poolId project { id } attempt { id } } }
          placements(first: 1) { nodes { id chosenPoolId } }
          invocations(first: 1) { nodes { id toolId toolVersion } }
          proposals(filter: { states: [MERGED] }, first: 1) {
            nodes {
              id mergedCommit pullRequestRef pullRequestUrl
              agentRelease { id }
              commits(first: 1) { nodes { commit } }
              pipelineRuns(first: 1) { nodes { id } }
            }
          }
        }
      }
    }
  }
`);

const data = new Installation();
const token = data.token("acme");
let server: Server;
let seeded: Awaited<ReturnType<typeof findExamples>>;

/** A halted rollout, and one of everything from the run that it came from. */
async function findExamples() {
  const rollout = known((await caller(server, token)(Examples, {})).rollouts?.nodes[0]);
  const run = known(rollout.sourceRun);
  const proposal = known(run.proposals?.nodes[0]);
  return {
    rollout,
    run,
    proposal,
    lease: known(run.leases?.nodes[0]),
    placement: known(run.placements?.nodes[0]),
    call: known(run.invocations?.nodes[0]),
    pipeline: known(proposal.pipelineRuns?.nodes[0]),
  };
}

beforeAll(async () => {
  data.run("seed", "--runs", "300");
  server = await data.start(["serve"]);
  seeded = await findExamples();
});

function everyPage(): Record<string, string> {
  const { rollout, run, lease, placement, call, proposal, pipeline } = seeded;
  return {
    attention: "/",
    runs: "/runs",
    scorecards: "/scorecards",
    run: `/runs/${run.id}?focus=${call.id}`,
    rollouts: "/rollouts",
    rollout: `/rollouts/${rollout.id}`,
    plan: "/rollouts/new",
    "worker-pools": "/capacity",
    "worker-pool": `/capacity/pools/${lease.poolId}`,
    quotas: "/capacity/quotas",
    leases: "/capacity/leases",
    lease: `/capacity/leases/${lease.id}`,
    "gpu-pools": "/compute",
    "gpu-pool": `/compute/pools/${placement.chosenPoolId}`,
    placements: "/compute/placements",
    placement: `/compute/placements/${placement.id}`,
    "what-if": "/compute/what-if?model=any-model&vram=100",
    catalogue: "/tools",
    tool: `/tools/versions/${encodeURIComponent(call.toolId)}/${call.toolVersion}`,
    calls: "/tools/calls",
    call: `/tools/calls/${call.id}`,
    sandboxes: "/tools/sandboxes",
    rules: "/tools/rules",
    "held-tools": "/tools/held",
    channels: "/notifications",
    proposals: "/changes",
    proposal: `/changes/proposals/${proposal.id}`,
    pipelines: "/changes/pipelines",
    pipeline: `/changes/pipelines/${pipeline.id}`,
    webhooks: "/changes/webhooks",
    project: `/projects/${lease.project?.id}`,
    release: `/releases/${encodeURIComponent(known(proposal.agentRelease).id)}`,
    search: "/search?q=no-such-thing",
  };
}

test("every page loads, passes axe in both themes, fits a phone, and opens in GraphiQL", {
  timeout: 900_000,
}, async () => {
  const page = await openPage(server, { token });
  const folder = process.env.RUNGRAPH_TEST_SCREENSHOTS;
  if (folder) mkdirSync(folder, { recursive: true });
  const shoot = (name: string) => folder && page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });

  for (const [name, path] of Object.entries(everyPage())) {
    await page.setViewportSize({ width: 1360, height: 900 });
    await visit(page, path);
    expect
      .soft(await page.locator("main").innerText(), name)
      .not.toMatch(/could not be|is missing|Not found|undefined|NaN/);
    const link = await page.getByRole("link", { name: "Open in GraphiQL" }).getAttribute("href");
    expect.soft((await page.request.get(known(link))).status(), name).toBe(200);

    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      expect.soft(await axeFindings(page), `${name}, ${colorScheme}`).toEqual([]);
      await shoot(`${name}-${colorScheme}`);
    }
    await page.setViewportSize({ width: 375, height: 760 });
    await expect
      .poll(() => page.evaluate(() => document.documentElement.scrollWidth), { message: name })
      .toBeLessThanOrEqual(375);
    await shoot(`${name}-phone`);
  }
});

test("a commit, a pull request or any id of a run leads to its step on the run's timeline", async () => {
  const { run, lease, placement, call, proposal, pipeline, rollout } = seeded;
  const steps: [pasted: string | null | undefined, step: string | undefined][] = [
    [proposal.mergedCommit, proposal.id],
    [proposal.commits?.nodes[0]?.commit.slice(0, 8).toUpperCase(), proposal.id],
    [proposal.pullRequestRef, proposal.id],
    [proposal.pullRequestUrl, proposal.id],
    [` "${run.id.toUpperCase()}" `, undefined],
    ...[known(lease.attempt), lease, placement, call, proposal, pipeline, rollout].map(({ id }): [string, string] => [
      id,
      id,
    ]),
  ];
  const page = await openPage(server, { token });
  await visit(page, "/rollouts/new");
  for (const [pasted, step] of steps) {
    await search(page, known(pasted));
    await page.waitForURL(`/runs/${run.id}${step ? `?focus=${step}` : ""}`);
    await page.locator(step ? "[data-focus=true]" : ".timeline").waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: "Plan a rollout" }).waitFor();
  }
});

test("the name of a pool, project, release or tool leads to its page", async () => {
  const { lease, placement, call, proposal } = seeded;
  const page = await openPage(server, { token });
  await visit(page, "/rollouts/new");
  const names = [
    lease.project?.id,
    placement.chosenPoolId,
    proposal.agentRelease?.id,
    `${call.toolId}@${call.toolVersion}`,
  ];
  for (const name of names.map(known)) {
    await page.keyboard.press("/");
    await page.keyboard.type(`${name}\n`);
    await page.getByRole("heading", { level: 1, name: new RegExp(`^${name.replace("@", ".")}$`) }).waitFor();
  }
});

test("the lineage leads from the run to its rollout, on a phone too", async () => {
  const page = await openPage(server, { token });
  for (const width of [1360, 375]) {
    await page.setViewportSize({ width, height: 900 });
    await visit(page, `/runs/${seeded.run.id}`);
    const rollout = page.getByRole("region", { name: "Lineage" }).getByRole("link", { name: "Halted" });
    const box = known(await rollout.boundingBox());
    expect(box.x + box.width).toBeLessThanOrEqual(width);
    await rollout.click();
    await page.waitForURL(`/rollouts/${seeded.rollout.id}`);
  }
});

test("a run's page puts what waits for a person first, with its action", async () => {
  const Unsure = graphql(`
    query UnsureCall { invocations(filter: { states: [INDETERMINATE] }, first: 1) { nodes { toolId run { id } } } }
  `);
  const call = known((await caller(server, token)(Unsure, {})).invocations?.nodes[0]);
  const page = await openPage(server, { token });
  await visit(page, `/runs/${known(call.run).id}`);
  const notice = page.getByRole("region", { name: "Needs attention" }).locator(".notice", { hasText: call.toolId });
  await notice.getByRole("button", { name: "Reconcile" }).press("Enter");
  await page.getByLabel("What happened").selectOption("SUCCEEDED");
  await page.getByRole("dialog").getByRole("button", { name: "Reconcile" }).press("Enter");
  await notice.waitFor({ state: "detached" });
  const step = page.locator("[data-kind=call]", { hasText: call.toolId });
  expect(await step.innerText()).toContain("Succeeded");
});

test("Open in GraphiQL runs the page's own operation", async () => {
  const page = await openPage(server, { token });
  await visit(page, `/runs/${seeded.run.id}`);
  await page.goto(known(await page.getByRole("link", { name: "Open in GraphiQL" }).getAttribute("href")));
  await page.locator(".graphiql-query-editor").getByText("Run", { exact: true }).first().waitFor();
  await page.getByRole("button", { name: "Run operation" }).click();
  await page.locator(".graphiql-response").getByText(seeded.run.id).first().waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBe(900);
});

test("filters and the page live in the address, and no list asks for a count", async () => {
  const page = await openPage(server, { token });
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.postData() ?? ""));
  const states = async () => new Set(await page.locator("td[data-label=State] .status").allInnerTexts());
  const firstCall = () => page.locator("tbody a").first().getAttribute("href");
  await visit(page, "/tools/calls");

  const newest = await firstCall();
  await page.getByRole("button", { name: "Next" }).click();
  await expect.poll(firstCall).not.toBe(newest);
  await page.getByRole("button", { name: "Previous" }).click();
  await expect.poll(firstCall).toBe(newest);

  await page.getByRole("button", { name: "Next" }).click();
  await page.getByRole("button", { name: "State" }).click();
  await page.getByLabel("Failed").click();
  await page.waitForURL("/tools/calls?state=FAILED");
  await page.reload();
  await settle(page);
  expect(await states()).toEqual(new Set(["Failed"]));
  expect(asked.join()).not.toContain("totalCount");
});

test("an empty list says whether its day is older than retention", async () => {
  const page = await openPage(server, { token });
  await page.goto("/capacity/leases?day=2020-01-01");
  await page.getByText("Older than retention").waitFor();
  await page.goto("/capacity/leases?holder=nobody");
  await page.getByText("No leases match").waitFor();
});
