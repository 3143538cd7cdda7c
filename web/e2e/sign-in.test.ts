import { gzipSync } from "node:zlib";
import { beforeAll, expect, test } from "vitest";
import { graphql } from "../src/api/graphql";
import { axeFindings, openPage, search, settle, visit } from "./browser";
import { caller, Installation, known, type Server, startIssuer } from "./servers";

const demoData = new Installation();
let demo: Server;
beforeAll(async () => {
  demo = await demoData.start(["demo", "--live=false"]);
});

test("the first page comes with a content security policy, and under 250 KB of gzipped script", async () => {
  const page = await openPage(demo);
  const scripts: Promise<Buffer>[] = [];
  page.on("response", (response) => response.request().resourceType() === "script" && scripts.push(response.body()));

  const policy = (await page.goto("/"))?.headers()["content-security-policy"];
  expect(policy).toContain("default-src 'self'");
  expect(policy).not.toContain("unsafe");
  await settle(page);
  expect(await axeFindings(page)).toEqual([]);
  await page.getByRole("button", { name: "Continue as acme" }).press("Enter");
  await page.getByRole("region", { name: "Rollouts in trouble" }).waitFor();
  await settle(page);

  const gzipped = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  expect(gzipped).toBeGreaterThan(0);
  expect(gzipped).toBeLessThan(250_000);
});

test("a pasted token signs in where the visit began, and a bad one is told why", async () => {
  const page = await openPage(demo, { expectedErrors: /status of 401/ });
  await visit(page, "/tools/calls?state=FAILED");
  const paste = async (token: string) => {
    await page.getByLabel("Paste a token").fill(token);
    await page.getByRole("button", { name: "Sign in with this token" }).click();
  };

  await paste("hunter2");
  await page.getByRole("alert").getByText("That is not a token").waitFor();
  await paste(new Installation().token("acme"));
  await page
    .getByRole("alert")
    .getByText(/sign(ed|ature)/)
    .last()
    .waitFor();
  await paste(` Bearer ${demoData.token("acme", "auditor", "viewer")}\n`);
  await page.getByRole("button", { name: "State: Failed" }).waitFor();

  await page.getByRole("button", { name: "acme auditor" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  expect(await page.evaluate(() => localStorage.getItem("rungraph:token"))).toBeNull();
});

test("a token that the server stops accepting ends the session", async () => {
  const page = await openPage(demo, {
    token: new Installation().token("acme", "auditor"),
    expectedErrors: /status of 401/,
  });
  await page.goto("/rollouts");
  await page.getByRole("alert").getByText("You are not signed in").waitFor();
});

test("an OIDC issuer signs in with PKCE", async () => {
  const issuer = await startIssuer();
  const directory = {
    url: issuer.url,
    audience: "rungraph-api",
    client_id: "rungraph",
    subject_claim: "upn",
    roles_claim: "groups",
    role_map: { sre: "operator" },
    tenant_map: { "5f1c0000-0000-4000-8000-000000000000": "initech" },
  };
  const auth = { local_key: false, issuers: [directory] };
  const server = await new Installation().start(["serve"], { config: { auth } });
  const page = await openPage(server, { issuer });

  await visit(page, "/compute?region=eu-west");
  const authorization = page.waitForRequest(/\/auth\?/);
  await page.getByRole("button", { name: "Sign in with 127.0.0.1" }).click();
  expect(new URL((await authorization).url()).searchParams.get("code_challenge_method")).toBe("S256");
  await page.getByRole("button", { name: "initech oncall-3" }).waitFor();
  expect(page.url()).toBe(`${server.url}/compute?region=eu-west`);
});

test("nothing of the last tenant shows after a switch, in this tab or another", async () => {
  const token = demoData.token("acme");
  const Newest = graphql(`query NewestProposal { proposals(first: 1) { nodes { id } } }`);
  const { id } = known((await caller(demo, token)(Newest, {})).proposals?.nodes[0]);
  const page = await openPage(demo, { token });
  const other = await page.context().newPage();
  await other.goto(`/changes/proposals/${id}`);
  await other.getByText("acme/").first().waitFor();
  await page.goto("/changes");
  await page.getByText("acme/").first().waitFor();

  await page.getByRole("button", { name: "acme oncall-1" }).click();
  await page.getByRole("button", { name: "Switch to globex" }).click();
  await page.getByRole("button", { name: "globex oncall-1" }).waitFor();
  // A cached list would show for a moment only, so every change to the page is watched.
  const watch = await page.evaluateHandle(() => {
    const seen = { acme: false };
    new MutationObserver(() => {
      seen.acme ||= document.body.textContent.includes("acme/");
    }).observe(document.body, { childList: true, characterData: true, subtree: true });
    return seen;
  });
  await page.goBack();
  await page.getByText("globex/").first().waitFor();
  await search(page, id);
  await page.getByText("Nothing in this tenant matches").waitFor();
  expect(page.url()).toBe(`${demo.url}/search?q=${id}`);
  expect(await watch.jsonValue()).toEqual({ acme: false });

  await other.getByText("This tenant has no proposal with that id").waitFor();
});
