import { randomUUID } from "node:crypto";
import { beforeAll, expect, test } from "vitest";
import { graphql } from "../src/api/graphql";
import { act, axeFindings, openPage, visit } from "./browser";
import { caller, Installation, known, type Server } from "./servers";

const Propose = graphql(`
  mutation Propose($input: ProposalInput!) { proposalCreate(input: $input) { proposal { id } userErrors { message } } }
`);
const Request = graphql(`
  mutation Request($input: InvocationRequestInput!) { invocationRequest(input: $input) { invocation { id } userErrors { message } } }
`);
const Lease = graphql(`
  mutation Lease($holderId: String!) {
    leaseRequest(input: { projectId: "shop", holderKind: RUN, holderId: $holderId, poolId: "main", cpu: "1", memoryGb: "1", ttlSeconds: 600 }) {
      userErrors { message }
    }
  }
`);

const markup = `<img src=x onerror=console.error(1)><b>bold</b>`;
const data = new Installation();
let server: Server;
beforeAll(async () => {
  server = await data.start(["serve"]);
});

test("an empty tenant is shown what to do first, and can set itself up", async () => {
  const token = data.token("initech");
  const page = await openPage(server, { token });
  await page.goto("/");
  await page.getByRole("heading", { name: "Get started" }).waitFor();
  expect(await axeFindings(page)).toEqual([]);

  const pool = { Id: "main", Region: "eu-west", "Machine type": "m7", "CPU a node": "8", "GB a node": "32" };
  await act(page, "Add worker pool", { ...pool, "Nodes now": "5" });
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("alert").waitFor();
  expect(await dialog.locator("[aria-invalid=true]").getAttribute("name")).toBe("currentSize");
  await dialog.getByLabel("Most nodes").fill("5");
  await page.keyboard.press("Enter");
  await page.getByRole("listitem").filter({ hasText: "somewhere to run" }).getByText("Done").waitFor();

  await act(page, "Add webhook endpoint", { Project: "shop" });
  await dialog.getByText("Copy the secret now").waitFor();
  expect(await dialog.innerText()).toContain(`${server.url}/webhooks/`);

  await visit(page, "/capacity/quotas");
  await act(page, "Set a quota", { Project: "shop", "Runs at once": "1" });
  await page.getByText("0 of 1").waitFor();
  for (const holderId of ["first", "second"]) await caller(server, token)(Lease, { holderId });
  await visit(page, "/projects/shop");
  const queue = page.getByRole("region", { name: "Queue" });
  await queue.getByRole("link", { name: "second" }).waitFor();
  await act(page, "Edit", { "Runs at once": "2" });
  await queue.getByText("Nothing is waiting").waitFor();
});

test("an action that the caller's role rules out says so", async () => {
  const page = await openPage(server, { token: data.token("initech", "auditor", "viewer") });
  await visit(page, "/capacity");
  await page.getByRole("button", { name: "Add worker pool (unavailable)" }).press("Enter");
  const dialog = page.getByRole("dialog");
  await dialog.getByText("This needs the admin role").waitFor();
  expect(await dialog.getByRole("button").allInnerTexts()).toEqual(["Close"]);
});

test("an approver sees a call's arguments, with their markup as text", async () => {
  const page = await openPage(server, { token: data.token("hooli") });
  await visit(page, "/tools");
  const tools = JSON.stringify({ tools: [{ name: "drop", title: markup, inputSchema: { type: "object" } }] });
  await act(page, "Import MCP tools", {
    "Server id": "db",
    Version: "1",
    Release: "db@1",
    "The server's answer to tools/list": tools,
  });
  await page.getByRole("table").getByText(markup).waitFor();

  await caller(server, data.token("hooli", markup, "agent"))(Request, {
    input: {
      idempotencyKey: "drop-1",
      projectId: "shop",
      callerKind: "Agent",
      toolId: "db/drop",
      toolVersion: "1",
      declaredClass: "DESTRUCTIVE",
      arguments: { table: markup, row: 2 ** 60, share: 0.12345678901234566 },
    },
  });
  await visit(page, "/");
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  const shown: unknown = JSON.parse(await page.getByRole("dialog").locator("pre").innerText());
  expect(shown).toEqual({ table: markup, row: 2 ** 60, share: 0.12345678901234566 });
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "db/drop" }).click();
  await act(page, "Approve", { Reason: markup });
  await page.getByRole("region", { name: "History" }).locator("blockquote").getByText(markup).waitFor();
  expect(await page.locator("main img, main b").count()).toBe(0);
});

test.each([
  ["javascript:console.error(1)", 0],
  ["data:text/html,<b>bold</b>", 0],
  ["https://example.com/change-sets/1", 1],
])("the stored reference %s makes %i links", async (changeSetRef, links) => {
  const token = data.token("umbrella");
  const ids = { projectId: "shop", runId: randomUUID(), attemptId: randomUUID(), agentReleaseId: "agent@1" };
  const { proposalCreate } = await caller(server, token)(Propose, {
    input: { ...ids, changeSetRef, system: "GITHUB", repository: "umbrella/shop", branch: ids.runId },
  });
  const page = await openPage(server, { token });
  await visit(page, `/changes/proposals/${known(proposalCreate?.proposal).id}`);
  await page.getByText(changeSetRef).waitFor();
  expect(await page.getByRole("link", { name: changeSetRef }).count()).toBe(links);
});
