import type { Page } from "playwright-core";
import { beforeAll, expect, test } from "vitest";
import { graphql, type Schema } from "../src/api/graphql";
import { act, axeFindings, openPage, visit } from "./browser";
import { caller, Installation, known, type Server } from "./servers";

const Plan = graphql(`
  mutation Plan($input: RolloutPlanInput!) { rolloutPlan(input: $input) { rollout { id } userErrors { message } } }
`);
const Launch = graphql(`
  mutation Launch($id: ID!) { rolloutApprove(id: $id) { userErrors { message } } rolloutStart(id: $id) { userErrors { message } } }
`);
const Healthy = graphql(`
  mutation Healthy($id: ID!, $instanceId: String!) {
    rolloutInstanceReport(id: $id, input: { instanceId: $instanceId, healthy: true }) { userErrors { message } }
  }
`);
const ErrorRate = graphql(`
  mutation ErrorRate($id: ID!, $value: Float!) {
    rolloutGuardReport(id: $id, input: { name: "error-rate", value: $value }) { userErrors { message } }
  }
`);

const data = new Installation();
const token = data.token("acme");
const botToken = data.token("acme", "release-bot");
let server: Server;
beforeAll(async () => {
  server = await data.start(["serve"]);
});

async function plan(productId: string, waves: Schema<"WaveInput">[]): Promise<string> {
  const guards = [{ name: "error-rate", max: 0.02 }];
  const input: Schema<"RolloutPlanInput"> = {
    productId,
    kind: "ASSET_RELEASE",
    targetAssetReleaseId: "agent@2",
    waves,
    guards,
  };
  return known((await caller(server, botToken)(Plan, { input })).rolloutPlan?.rollout).id;
}

const reaches = (page: Page, state: string) => page.locator(".title").getByText(state, { exact: true }).waitFor();

test("a rollout is approved on sight of its plan, and finishes with no reload over one socket", async () => {
  const instances = ["web-1", "web-2"];
  const id = await plan(
    "storefront",
    instances.map((instance) => ({ instanceIds: [instance], bakeMinutes: 0, bakeSeconds: 1 })),
  );
  const deployer = caller(server, botToken);
  const page = await openPage(server, { token });
  const opened = { documents: 0, sockets: 0 };
  page.on("load", () => opened.documents++);
  page.on("websocket", () => opened.sockets++);

  await visit(page, "/");
  await page.getByRole("button", { name: "Approve", exact: true }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("web-2").waitFor();
  expect(await dialog.innerText()).toMatch(/agent@2.*error-rate at most 0.02/s);
  expect(await axeFindings(page)).toEqual([]);
  await dialog.getByLabel("Reason").fill("Reviewed the diff");
  await dialog.getByRole("button", { name: "Approve" }).click();

  await page.getByRole("navigation").getByRole("link", { name: "Rollouts" }).click();
  await page.getByText("Live").waitFor();
  await page.getByRole("link", { name: "storefront" }).click();
  await act(page, "Start");
  for (const [at, instanceId] of instances.entries()) {
    const wave = page.locator(".ladder > li").nth(at);
    await wave.getByText("Deploying").waitFor();
    await deployer(Healthy, { id, instanceId });
    await wave.getByText("Baking").waitFor();
    await deployer(ErrorRate, { id, value: 0.01 });
  }
  await reaches(page, "Completed");

  await page.getByRole("region", { name: "History" }).getByText("Reviewed the diff").waitFor();
  await page.getByRole("region", { name: "Guards" }).getByText("Max 0.02").waitFor();
  expect(opened).toEqual({ documents: 1, sockets: 1 });
});

test("the page catches up once the server is back", async () => {
  const id = await plan("ledger", [{ instanceIds: ["db-1", "db-2"], bakeMinutes: 60 }]);
  await caller(server, token)(Launch, { id });
  const page = await openPage(server, { token, expectedErrors: /WebSocket connection|ERR_CONNECTION/ });
  await visit(page, `/rollouts/${id}`);
  await reaches(page, "Live");

  // A second server on the same files moves the rollout on while the browser's is away.
  await server.stop();
  await reaches(page, "Reconnecting");
  const meanwhile = await data.start(["serve"]);
  for (const instanceId of ["db-1", "db-2"]) await caller(meanwhile, botToken)(Healthy, { id, instanceId });
  await meanwhile.stop();
  server = await data.start(["serve"], { at: server });

  await page.getByText("of bake left").waitFor();
  await caller(server, botToken)(ErrorRate, { id, value: 0.5 });
  await reaches(page, "Halted");
  const sequences = await page
    .locator(".events li")
    .evaluateAll((items) => items.map((item) => Number(item.getAttribute("value"))));
  expect(sequences).toEqual(sequences.map((_, at) => sequences.length - at));
});

test("the board shows a new rollout by itself", async () => {
  const page = await openPage(server, { token });
  await visit(page, "/rollouts");
  await reaches(page, "Live");
  await plan("indexer", [{ instanceIds: ["idx-1"], bakeMinutes: 1 }]);
  await page.getByRole("article", { name: "indexer" }).getByText("Awaiting approval").waitFor();
});

test("the form plans a rollout, which its author is told they cannot approve", async () => {
  const page = await openPage(server, { token });
  await visit(page, "/rollouts/new");
  await page.getByLabel("Product", { exact: true }).fill("mailer");
  await page.getByLabel("Release").fill("mailer@3");
  await page.getByLabel("Instances").fill(Array.from({ length: 10 }, (_, at) => `mail-${at}`).join(", "));
  await page.getByRole("button", { name: "Add a guard" }).click();
  await page.getByLabel("Name").fill("bounces");

  await page.getByRole("button", { name: "Submit for approval" }).click();
  await page
    .getByRole("alert")
    .getByText(/min|max/)
    .waitFor();
  await page.getByLabel("At most").fill("5");
  await page.getByRole("button", { name: "Submit for approval" }).click();
  await reaches(page, "Awaiting approval");
  expect(await page.locator(".ladder > li").allInnerTexts()).toEqual(
    ["1 instance", "4 instances", "5 instances"].map((size) => expect.stringContaining(size)),
  );

  await page.getByRole("button", { name: "Other actions" }).click();
  expect(
    await page
      .locator(".reasons div")
      .filter({ hasText: /^Approve/ })
      .innerText(),
  ).toMatch(/someone else|requester|planned/i);
});
