import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { type AnyVariables, Client, fetchExchange } from "urql";
import { afterAll, inject } from "vitest";
import type { TadaDocumentNode } from "../src/api/graphql";

export interface Server {
  url: string;
  stop(): Promise<void>;
  signal(name: NodeJS.Signals): void;
}

const started: Server[] = [];
afterAll(() => Promise.all(started.map((server) => server.stop())));

// A developer's own settings, such as a database, must not reach the servers under test.
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("RUNGRAPH_")));

/** Starts a program whose first line holds its URL. It is stopped when the test file ends. */
async function start(program: string, args: string[]): Promise<Server> {
  const child = spawn(program, args, { env });
  let log = "";
  child.stderr.on("data", (chunk) => {
    log += chunk;
  });
  const exited = once(child, "exit");
  const server = {
    url: "",
    signal: (name: NodeJS.Signals) => void child.kill(name),
    async stop() {
      child.kill("SIGCONT");
      child.kill();
      await exited;
    },
  };
  started.push(server);
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url = /http:[^\s"]+/.exec(String(line))?.[0];
  if (!url) throw new Error(`${program} ${args.join(" ")} did not start:\n${log}`);
  return Object.assign(server, { url: url.replace(/\/$/, "") });
}

/** Starts the npm package oidc-provider. */
export function startIssuer(): Promise<Server> {
  return start(process.execPath, ["../internal/e2e/node/issuer.mjs"]);
}

/** One data directory, with its databases and its key. */
export class Installation {
  readonly #data = mkdtempSync(join(inject("scratch"), "data-"));

  run(...args: string[]): string {
    return this.runWith({}, ...args);
  }

  runWith(variables: Record<string, string>, ...args: string[]): string {
    const options = { env: { ...env, ...variables }, encoding: "utf8" } as const;
    return execFileSync(inject("programs").rungraph, [...args, "--data", this.#data], options).trim();
  }

  /** Starts a server on a free port, or on the one that `at` had. */
  start(args: string[], { at, config }: { at?: Server; config?: object } = {}): Promise<Server> {
    const flags = [
      "--data",
      this.#data,
      "--listen",
      at ? new URL(at.url).host : "127.0.0.1:0",
      "--drain-timeout",
      "2s",
    ];
    if (config) flags.push("--config", this.file("config.yaml", JSON.stringify(config)));
    return start(inject("programs").rungraph, [...args, ...flags]);
  }

  /** Runs lines of shell in which rungraph has this data. */
  shell(lines: string): string {
    const own = { ...env, PATH: `${dirname(inject("programs").rungraph)}:${env.PATH}`, RUNGRAPH_DATA: this.#data };
    return execFileSync("sh", ["-ec", lines], { env: own, cwd: this.#data, encoding: "utf8", stdio: "pipe" });
  }

  file(name: string, text: string): string {
    writeFileSync(join(this.#data, name), text);
    return join(this.#data, name);
  }

  token(tenant: string, subject = "oncall-1", role = "admin"): string {
    return this.run("token", "--tenant", tenant, "--subject", subject, "--role", role);
  }
}

/** Calls the API beside the browser, as an agent or a deployer would. Any error or refusal fails the test. */
export function caller(server: Server, token: string) {
  const client = new Client({
    url: `${server.url}/graphql`,
    exchanges: [fetchExchange],
    preferGetMethod: false,
    fetchOptions: { headers: { Authorization: `Bearer ${token}` } },
  });
  return async <Data, Variables extends AnyVariables>(
    document: TadaDocumentNode<Data, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<Data> => {
    const [operation] = document.definitions;
    const mutates = operation && "operation" in operation && operation.operation === "mutation";
    const { data, error } = await client[mutates ? "mutation" : "query"]<Data, AnyVariables>(document, variables);
    if (error || !data) throw error;
    if (/"userErrors":\[\{/.test(JSON.stringify(data))) throw new Error(`refused: ${JSON.stringify(data)}`);
    return data;
  };
}

/** For a row that the test has made sure of. */
export function known<Value>(value: Value | null | undefined): Value {
  if (value === null || value === undefined) throw new Error("the API did not return a row that the test relies on");
  return value;
}
