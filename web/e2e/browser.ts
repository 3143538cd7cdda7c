import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import type { Server } from "./servers";

const offline = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findChromium(): string {
  const onPath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  const found = process.env.RUNGRAPH_TEST_CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("install chromium, or set RUNGRAPH_TEST_CHROMIUM to its path");
  return found;
}

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

interface Options extends BrowserContextOptions {
  /** Signs in without the form. */
  token?: string;
  /** The one other server that the page may call. */
  issuer?: Server;
  /** What the browser itself logs when the test makes a request fail. */
  expectedErrors?: RegExp;
}

/** A fresh profile. The test fails if a page logs an error or calls another host. */
export async function openPage(server: Server, { token, issuer, expectedErrors, ...options }: Options = {}) {
  browser ??= chromium.launch({ executablePath: findChromium(), args: offline });
  const localStorage = token ? [{ name: "rungraph:token", value: token }] : [];
  const context = await (await browser).newContext({
    baseURL: server.url,
    viewport: { width: 1360, height: 900 },
    storageState: { cookies: [], origins: [{ origin: server.url, localStorage }] },
    ...options,
  });
  context.setDefaultTimeout(45_000);

  const faults: string[] = [];
  const hosts = [server, issuer].map((allowed) => allowed && new URL(allowed.url).host);
  const checkHost = (url: string) => {
    const { host } = new URL(url);
    if (host && !hosts.includes(host)) faults.push(`request to ${url}`);
  };
  context.on("request", (request) => checkHost(request.url()));
  context.on("weberror", (error) => faults.push(String(error.error().stack)));
  context.on("console", (message) => {
    if (message.type() === "error" && !expectedErrors?.test(message.text())) faults.push(message.text());
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  page.on("websocket", (socket) => checkHost(socket.url()));
  return page;
}

/** Waits until the page has a heading and no panel is loading. */
export async function settle(page: Page): Promise<void> {
  await page.waitForFunction(() => document.querySelector("h1") && !document.querySelector("[aria-busy=true]"));
}

export async function visit(page: Page, path: string): Promise<void> {
  await page.goto(path);
  await settle(page);
}

export async function search(page: Page, text: string): Promise<void> {
  await page.getByRole("searchbox").fill(text);
  await page.keyboard.press("Enter");
}

/** Presses an action's button, fills the dialog's fields by their labels, and confirms. */
export async function act(page: Page, label: string, fields: Record<string, string> = {}): Promise<void> {
  await page.getByRole("button", { name: label, exact: true }).first().click();
  const dialog = page.getByRole("dialog");
  for (const [name, value] of Object.entries(fields)) await dialog.getByLabel(name, { exact: true }).fill(value);
  await dialog.getByRole("button", { name: label, exact: true }).click();
}

/** The serious and critical findings of axe, one line each. */
export async function axeFindings(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
}
