import { randomUUID } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { act, search, visit } from "./browser";
import { Installation, type Server } from "./servers";
import { newTenant, times } from "./tenant";

const data = new Installation();
let server: Server;
beforeAll(async () => {
  server = await data.start(["serve"]);
});

test("totals are of all rows, and not of a page", async () => {
  const t = newTenant(data, server);
  await t.tool("push", "WRITE", 'riskClass: LOW, authorization: {projectIds: ["shop"]}');
  const [long, denied] = [randomUUID(), randomUUID()];
  const early = await t.call("push", `runId: "${long}", start: true`);
  await t.send(`invocationComplete(id: "${early}", input: {outcome: INDETERMINATE})`);
  await times(205, async () =>
    t.send(
      `invocationComplete(id: "${await t.call("push", `runId: "${long}", start: true`)}", input: {outcome: SUCCEEDED})`,
    ),
  );
  await times(29, () => t.call("push", `runId: "${randomUUID()}", start: true`));
  await times(56, () => t.call("push", `runId: "${denied}"`, "other"));

  const page = await t.open();
  await visit(page, "/tools/versions/push/1");
  const radius = page.getByRole("region", { name: "Blast radius" });
  await radius.getByText("30 runs · 235 calls that started").waitFor();
  const calls = radius.locator("td[data-label=Calls]");
  const firstPage = await calls.allInnerTexts();
  await radius.getByRole("button", { name: "Next" }).click();
  await expect.poll(() => calls.count()).toBe(5);
  expect([...firstPage, ...(await calls.allInnerTexts())].filter((text) => text !== "1")).toEqual(["206"]);

  await visit(page, `/runs/${long}`);
  expect(await page.getByRole("listitem", { name: "Tools" }).innerText()).toMatch(/1 indeterminate\s+206 calls/);
  await page.getByText("may or may not have taken effect").waitFor();

  await t.pool("main");
  await times(5, () => t.lease("payments", "main"));
  await times(27, () => t.lease("web", "main"));
  await t.lease("waits", "main");
  await t.tool("boxed", "WRITE", "riskClass: LOW, sandboxKind: CONTAINER");
  await t.send(`invocationStart(id: "${await t.call("boxed", "", "boxes")}", sandbox: {poolId: "main"})`);
  await visit(page, "/capacity/pools/main");
  await page.getByRole("button", { name: "Drain" }).click();
  await page.getByRole("dialog").getByText("boxes, payments, waits, web").waitFor();
});

test("nothing looks well that is not", async () => {
  const t = newTenant(data, server);
  const page = await t.open();
  await visit(page, "/tools");
  const dialog = page.getByRole("dialog");
  const source = { "Server id": "db", Version: "1", Release: "db@1" };
  await act(page, "Import MCP tools", { ...source, "The server's answer to tools/list": '{"tools": []}' });
  await dialog.getByText("Nothing was imported").waitFor();
  await page.keyboard.press("Escape");

  const tools = Array.from({ length: 60 }, (_, at) => ({ name: `t${at}`, inputSchema: { type: "object" } }));
  await page.getByRole("button", { name: "Import MCP tools" }).click();
  for (const [label, value] of Object.entries(source)) await dialog.getByLabel(label, { exact: true }).fill(value);
  const buffer = Buffer.from(`\ufeff${JSON.stringify({ tools })}`, "utf16le");
  await dialog.getByLabel("Or a file").setInputFiles({ name: "tools.json", mimeType: "application/json", buffer });
  await expect.poll(() => dialog.getByLabel("tools/list").inputValue()).toContain("t59");
  await dialog.getByLabel("Risk").selectOption("CRITICAL");
  await dialog.getByRole("button", { name: "Import MCP tools" }).click();
  await page.getByText("60 tools imported").waitFor();
  await page.getByRole("row", { name: /db\/t0 .*Critical/ }).waitFor();

  const call = await t.call("db/t0");
  await t.send('toolDeactivate(toolId: "db/t0", version: "1")');
  await visit(page, `/tools/calls/${call}`);
  await page.getByRole("button", { name: "Approve" }).click();
  await dialog.getByText("This version is deactivated").waitFor();

  const run = randomUUID();
  await t.send(`proposalMerge(id: "${await t.propose("merged", run)}", mergedCommit: "${"3".repeat(40)}")`);
  await t.propose("unmerged", run);
  await t.plan("storefront", `sourceRunId: "${run}"`);
  await visit(page, "/releases/coder@1");
  const written = page.getByRole("region", { name: "What it wrote" }).getByRole("row");
  await written.filter({ hasText: "storefront" }).waitFor();
  expect(await written.filter({ hasText: "unmerged" }).innerText()).not.toContain("storefront");
  for (const path of ["/projects/shpo", "/releases/coder@9"]) {
    await visit(page, path);
    await page.getByText("Nothing in this tenant names this").waitFor();
  }
});

test("an approver sees what they approve", async () => {
  const t = newTenant(data, server);
  await times(55, (at) => t.plan(`other-${at}`));
  const guards = 'guards: [{name: "up", min: 99.999}, {name: "ratio", min: 0.9995, max: 1.004}]';
  const planned = await t.plan("shop", `${guards}, reason: "The sale", progressDeadlineSeconds: 600`, t.colleague);
  const page = await t.open();
  await visit(page, `/rollouts/${planned}`);
  await page.getByRole("button", { name: "Approve" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("It has no release to roll back to").waitFor();
  for (const text of ["at least 99.999", "from 0.9995 to 1.004", "The sale", "10m without progress"]) {
    expect(await dialog.innerText()).toContain(text);
  }

  const close = await t.baking("close", 'name: "errors", min: 99.9');
  await t.breach(close, 99.95);
  await t.breach(close, 99.896);
  await visit(page, `/rollouts/${close}`);
  await page.locator(".guards .figure").getByText("99.896").waitFor();

  await t.tool("pay", "DESTRUCTIVE");
  const json = 'arguments: {sum: 1234567890123456.78, to: "invoice\\u202Efdp.exe"}, reason: "A refund"';
  await visit(page, `/tools/calls/${await t.call("pay", json)}`);
  await page.getByRole("button", { name: "Approve" }).click();
  await dialog.getByText("A refund").waitFor();
  expect(await dialog.locator("pre").innerText()).toMatch(
    /"sum": 1234567890123456\.78,\s+"to": "invoice\\u\{202e\}fdp/,
  );
});

test("a form overwrites nothing that it did not show", async () => {
  const t = newTenant(data, server);
  await times(55, (at) => t.send(`quotaSet(input: {projectId: "p${at}", concurrentRuns: 1})`));
  await t.send('quotaSet(input: {projectId: "shop", concurrentRuns: 3, cpuPerAttempt: 2, source: "Plan"})');
  const page = await t.open();
  const dialog = page.getByRole("dialog");
  await visit(page, "/capacity/quotas");
  await act(page, "Set a quota", { Project: "shop", "Runs at once": "9" });
  await dialog.getByText("There is such a quota already").waitFor();
  await visit(page, "/projects/shop");
  await act(page, "Edit", { "Runs at once": "4" });
  await page
    .getByRole("region", { name: "History of its quota" })
    .getByText("4 runs, unlimited sandboxes, 2 CPU")
    .waitFor();

  await t.pool("main");
  await visit(page, "/capacity/pools/main");
  await page.getByRole("button", { name: "Edit" }).click();
  await t.send('workerPoolResize(id: "main", currentSize: 5)');
  await page.getByText("5, within").waitFor();
  await dialog.getByRole("button", { name: "Edit" }).click();
  await dialog.getByRole("button", { name: "Reload" }).click();
  await dialog.getByLabel("Region").fill("moon");
  expect(await dialog.getByLabel("Nodes now").inputValue()).toBe("5");
  await dialog.getByRole("button", { name: "Edit" }).click();
  await page.getByText(/5 nodes .* in moon/).waitFor();

  const id = await t.send(
    'rolloutPlan(input: {productId: "shop", kind: ASSET_RELEASE, targetAssetReleaseId: "v2", previousAssetReleaseId: "v1", waves: [{instanceIds: ["a"], bakeMinutes: 0}]})',
    "rollout",
  );
  await t.send(`rolloutApprove(id: "${id}")`, undefined, t.colleague);
  await t.send(`rolloutStart(id: "${id}")`);
  await t.send(`rolloutInstanceReport(id: "${id}", input: {instanceId: "a", healthy: true})`);
  const undo = await t.send(`rolloutUndo(id: "${id}")`, "rollout");
  await expect(t.send(`rolloutUndo(id: "${id}")`)).rejects.toThrow("planned already");
  await visit(page, `/rollouts/${id}`);
  await page.getByRole("link", { name: undo.slice(-8) }).waitFor();
});

test("the plan form keeps its work, and speaks of its own fields", async () => {
  const t = newTenant(data, server);
  const page = await t.open({ expectedErrors: /ERR_FAILED/ });
  await visit(page, "/rollouts/new");
  const instances = Array.from({ length: 120 }, (_, at) => `i${at}`).join(" ");
  await page.getByLabel("Product").fill("shop");
  await page.getByLabel("Release", { exact: true }).fill("v2");
  await page.getByLabel("Instances").fill(instances);
  await page.getByLabel("A list for each wave").check();
  await page.getByLabel("Shares of one list").check();
  await times(2, () => page.getByRole("button", { name: "Add a guard" }).click());
  const guard = (number: number) => page.getByRole("group", { name: `Guard ${number}` });
  await guard(1).getByLabel("Name").fill("errors");
  await guard(1).getByLabel("At most").fill("1");
  await guard(2).getByLabel("Name").fill("latency");
  await page.evaluate((token) => localStorage.setItem("rungraph:token", token), data.token(t.name));
  await page.reload();
  expect(await page.getByLabel("Instances").inputValue()).toBe(instances);

  const submit = () => page.getByRole("button", { name: "Submit for approval" }).click();
  await submit();
  await page.getByRole("alert").getByText("of Guard 2").waitFor();
  expect(await guard(2).locator("[aria-invalid=true]").count()).toBe(1);
  await guard(2).getByLabel("At most").fill("200");
  await page.route("/graphql", async (route) => {
    if (!route.request().postData()?.includes("rolloutPlan(")) return route.fallback();
    await route.fetch();
    await route.abort();
  });
  await submit();
  await page.getByText("This may or may not have been done").waitFor();
  await page.unroute("/graphql");
  await submit();
  await page.getByRole("heading", { name: "shop", level: 1 }).waitFor();
  await visit(page, "/rollouts");
  expect(await page.getByRole("article").count()).toBe(1);
});

test("filters and search find what exists", async () => {
  const t = newTenant(data, server);
  await t.pool("empty", 0);
  const lease = await t.lease("first", "empty");
  await times(55, () => t.lease("later", "empty"));
  const rejected = await t.plan("refused");
  await t.send(`rolloutReject(id: "${rejected}")`);
  await t.tool("GitHub/Push");
  const call = await t.call("GitHub/Push");
  const proposal = await t.propose("fix-prices");
  await t.send(`proposalPullRequestReport(id: "${proposal}", input: {number: 300, title: "Prices"})`);
  const build = await t.send(
    `pipelineRunReport(input: {projectId: "shop", system: GITHUB, repository: "acme/checkout", externalRunId: "77", definitionRef: "ci", commit: "${"2".repeat(40)}", state: RUNNING})`,
    "pipelineRun",
  );

  const page = await t.open();
  const filtered = {
    "/capacity/leases?state=PENDING&since=1h": "of-later",
    "/rollouts?state=REJECTED&since=1h": "refused",
    "/tools/calls?tool=github/push&version=1": "GitHub/Push",
    "/tools?prefix=github": "GitHub/Push",
    "/changes?repository=acme/CHECKOUT": "Prices",
  };
  for (const [path, name] of Object.entries(filtered)) {
    await page.goto(path);
    await page.getByRole("table").getByRole("link", { name }).first().waitFor();
  }
  await page.goto(
    `/capacity/leases?state=PENDING&day=${new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 10)}`,
  );
  await page.getByText("No leases match").waitFor();

  const pasted: [string, string][] = [
    ...[lease, call, rejected, proposal, build].map((id): [string, string] => [id.slice(-8), id]),
    ["https://github.com/acme/checkout/pull/300.", proposal],
    ["github.com/Acme/checkout/pull/300", proposal],
    ["checkout#300", proposal],
    ["fix-prices", proposal],
    ["https://github.com/acme/checkout/actions/runs/77/job/5", build],
    [`${server.url}/capacity/leases/${lease}`, lease],
  ];
  for (const [text, id] of pasted) {
    await page.getByRole("link", { name: "Compute" }).click();
    await search(page, text);
    await expect.poll(() => page.url(), { message: text }).toMatch(new RegExp(`^[^?]*(/|\\?focus=)${id}$`));
  }
});

test("labels say what they mean", async () => {
  const t = newTenant(data, server);
  await t.tool("drop", "DESTRUCTIVE");
  const run = randomUUID();
  await times(55, () => t.call("drop"));
  const call = await t.call("drop", `runId: "${run}"`);
  await t.send(`invocationApprove(id: "${call}")`);
  await t.send(`invocationStart(id: "${call}")`);
  await t.send(`invocationComplete(id: "${call}", input: {outcome: INDETERMINATE})`);
  await t.send(`invocationReconcile(id: "${call}", input: {outcome: SUCCEEDED})`);
  const page = await t.open();
  await visit(page, "/tools/calls");
  await page.getByText("Reconciled by oncall-1").waitFor();
  await visit(page, `/runs/${run}`);
  expect(await page.locator("[data-kind=call]").innerText()).toMatch(/Destructive\s+reconciled/);

  for (const [id, price] of Object.entries({ cheap: 1, dear: 9 })) {
    await t.send(
      `computePoolUpsert(input: {id: "${id}", kind: DEDICATED, region: "eu", securityBoundary: TENANT, gpuType: "H100", gpuCount: 1, vramGb: 80, cpuCores: 8, ramGb: 64, pricePerHourUsd: ${price}, coldStartSeconds: 30, endpointRef: "e"})`,
    );
    await t.send(`computePoolModelWarm(id: "${id}", input: {model: "old", vramGb: 60})`);
  }
  const placement = await t.send(
    'placementDecide(input: {deploymentId: "chat", model: "new", vramGb: 60})',
    "placement",
    t.colleague,
  );
  await visit(page, `/compute/placements/${placement}`);
  await page.getByRole("row", { name: /dear.*would have evicted old/ }).waitFor();
  await page.getByText("colleague").waitFor();
  await visit(page, "/compute/pools/cheap");
  await page.getByText("Placed new; evicted old").waitFor();

  await t.pool("gone");
  await t.send('workerPoolRetire(id: "gone")');
  await visit(page, "/capacity");
  expect(await page.locator("td[data-label=Needs]").innerText()).toBe("0");
});
