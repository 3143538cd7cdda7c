import { beforeAll, expect, test } from "vitest";
import { openPage, visit } from "./browser";
import { Installation, type Server } from "./servers";
import { newTenant, times } from "./tenant";

const data = new Installation();
let server: Server;
beforeAll(async () => {
  server = await data.start(["serve"], { config: { services: { capacity: { lease_wait: "0s" } } } });
});

test("every state that waits for a person reaches an open Home, and rungraph list agrees", async () => {
  const t = newTenant(data, server);
  await t.baking("well");
  const page = await t.open();
  await visit(page, "/");
  await page.getByText("Nothing needs you").waitFor();

  await t.breach(await t.baking("halted"));
  await t.breach(await t.baking("turned-back", 'name: "errors", max: 1, onBreach: ROLL_BACK'));
  const [paused, breached, stuck, chosen] = await Promise.all(
    ["paused", "breached", "stuck", "chosen"].map((name) => t.baking(name)),
  );
  for (const id of [paused, breached]) await t.send(`rolloutPause(id: "${id}")`);
  await t.breach(breached ?? "");
  for (const id of [stuck, chosen]) await t.send(`rolloutRollBack(id: "${id}")`);
  await t.send(`rolloutInstanceReport(id: "${stuck}", input: {instanceId: "a", healthy: false, reverted: true})`);
  await t.send(`rolloutApprove(id: "${await t.plan("approved")}")`, undefined, t.colleague);
  await times(62, (at) => t.plan(`planned-${at}`));

  await t.tool("drop", "DESTRUCTIVE");
  await t.call("drop");
  await t.tool("push", "WRITE", "riskClass: LOW, sandboxKind: CONTAINER");
  const unsure = await t.call("push");
  await t.send(`invocationStart(id: "${unsure}", sandbox: {poolId: "boxes", credentialTtlSeconds: 1})`);
  const expiry = Date.now() + 1000;
  await t.send(`invocationComplete(id: "${unsure}", input: {outcome: INDETERMINATE})`);
  await t.send('mcpToolsReport(input: {mcpServerId: "web", tools: [{name: "get", inputSchema: {type: "object"}}]})');
  const commit = "2".repeat(40);
  const proposal = await t.propose("fix");
  await t.send(`proposalCommitsReport(id: "${proposal}", input: {commits: [{commit: "${commit}"}]})`);
  await t.send(`proposalPullRequestReport(id: "${proposal}", input: {number: 7, title: "Fix"})`);
  await t.send(
    `pipelineRunReport(input: {projectId: "shop", system: GITHUB, repository: "acme/checkout", externalRunId: "2", definitionRef: "ci", commit: "${commit}", state: FAILED})`,
  );
  await expect.poll(() => Date.now() > expiry).toBe(true);
  await t.pool("empty", 0);
  await t.lease("shop", "empty");

  const waiting = {
    "Rollouts in trouble": ["breached", "halted", "stuck", "turned-back"],
    "Rollouts to start or resume": ["approved", "paused"],
    "Indeterminate calls": ["push"],
    "Calls to approve": ["drop"],
    "Held tools": ["web/get"],
    "Sandboxes left open": ["push"],
    "Long waits for a lease": ["of-shop"],
    "Failing checks": ["Fix"],
  };
  const listed = JSON.parse(
    data.runWith({ RUNGRAPH_TOKEN: t.token }, "list", "attention", "--json", "--url", server.url),
  );
  for (const [title, names] of Object.entries(waiting)) {
    const links = page.getByRole("region", { name: title }).locator(".stacked a");
    await expect.poll(async () => (await links.allInnerTexts()).sort(), { message: title }).toEqual(names);
    const { items } = listed.find((concern: { title: string }) => concern.title === title);
    expect(items.map(({ name }: { name: string }) => name).sort()).toEqual(names);
  }
  const plans = page.getByRole("region", { name: "Rollouts to approve" });
  await plans.getByText("10 items of 62").waitFor();
  await plans.getByRole("link", { name: "See more" }).click();
  await expect.poll(() => plans.getByRole("button", { name: "Reject" }).count()).toBe(62);

  await visit(page, "/rollouts?product=other");
  await page.getByRole("article", { name: "stuck" }).getByText("Could not revert a").waitFor();
  await page.getByRole("article", { name: "halted" }).waitFor();
  await visit(page, `/rollouts/${stuck}`);
  await page.locator(".notice").getByText("Could not revert a").waitFor();
  await visit(page, `/rollouts/${breached}`);
  await page.getByRole("region", { name: "History" }).getByText("errors is 2").waitFor();
});

test("a page follows the feeds, keeps what it has while the server hangs or is down, and catches up", async () => {
  const own = new Installation();
  const first = await own.start(["serve"]);
  const t = newTenant(own, first);
  const id = await t.baking("shop");
  await t.pool("main");
  const page = await t.open({ expectedErrors: /ERR_|WebSocket/ });
  await visit(page, "/capacity/leases");
  await t.lease("shop", "main");
  await page.getByRole("link", { name: "of-shop" }).waitFor();

  await visit(page, `/rollouts/${id}`);
  const stale = page.getByText("Not up to date");
  first.signal("SIGSTOP");
  await stale.waitFor();
  first.signal("SIGCONT");
  await stale.waitFor({ state: "detached" });

  await first.stop();
  await page.getByText(/What you see is \d+s old/).waitFor();
  await page.evaluate(() => window.dispatchEvent(new Event("rungraph:acted")));
  await page.waitForEvent("requestfailed");
  await page.getByRole("heading", { name: "Wave 0" }).waitFor();
  await own.start(["serve"], { at: first });
  await t.breach(id);
  await page.locator(".notice").getByText("Halted: errors is 2").waitFor();
  await stale.waitFor({ state: "detached" });
});

test("an empty tenant's commands lead to its first run", async () => {
  const page = await openPage(server, { token: data.token("newcomer") });
  await page.goto("/");
  const commands = page.getByRole("region", { name: "Put an agent on it" }).locator(".copyable code");
  await commands.first().waitFor();
  expect(data.shell((await commands.allInnerTexts()).join("\n"))).toBe("hello\n");
  await page.getByRole("heading", { name: "My first run" }).waitFor();
  await page.locator(".title").getByText("Succeeded").waitFor();
});
