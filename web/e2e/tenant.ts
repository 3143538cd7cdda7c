import { randomUUID } from "node:crypto";
import { openPage } from "./browser";
import type { Installation, Server } from "./servers";

/** A tenant of its own for one test, with short ways to fill it. */
export function newTenant(data: Installation, server: Server) {
  const name = randomUUID().slice(0, 8);
  const token = data.token(name);
  const colleague = data.token(name, "colleague");

  /** Sends a mutation, and returns the id of its object. A refusal fails the test. */
  async function send(mutation: string, object?: string, as = token): Promise<string> {
    const query = `mutation { it: ${mutation} { userErrors { message } ${object ? `object: ${object} { id }` : ""} } }`;
    const headers = { Authorization: `Bearer ${as}`, "Content-Type": "application/json" };
    const response = await fetch(`${server.url}/graphql`, { method: "POST", headers, body: JSON.stringify({ query }) });
    const answer = await response.json();
    if (answer.data?.it?.userErrors.length !== 0) throw new Error(`${mutation}: ${JSON.stringify(answer)}`);
    return answer.data.it.object?.id;
  }
  const plan = (product: string, more = "", as = token) =>
    send(
      `rolloutPlan(input: {productId: "${product}", kind: ASSET_RELEASE, targetAssetReleaseId: "v2", waves: [{instanceIds: ["a"], bakeMinutes: 60}] ${more}})`,
      "rollout",
      as,
    );
  return {
    name,
    token,
    colleague,
    send,
    plan,
    open: (options: Parameters<typeof openPage>[1] = {}) => openPage(server, { token, ...options }),
    pool: (id: string, size = 2) =>
      send(
        `workerPoolUpsert(input: {id: "${id}", kind: AGENT, securityBoundary: "t", region: "eu", nodeProfile: "n", nodeCpu: 16, nodeMemoryGb: 64, minSize: 1, maxSize: 9, currentSize: ${size}})`,
      ),
    lease: (project: string, pool: string) =>
      send(
        `leaseRequest(input: {projectId: "${project}", holderKind: RUN, holderId: "of-${project}", poolId: "${pool}", cpu: 1, memoryGb: 1, ttlSeconds: 900})`,
        "lease",
      ),
    tool: (id: string, effect = "WRITE", policy = "riskClass: LOW") =>
      send(
        `toolRegister(input: {toolId: "${id}", version: "1", releaseId: "tools@1", kind: CLI, sideEffectClass: ${effect}, policy: {${policy}}})`,
      ),
    call: (tool: string, more = "", project = "shop") =>
      send(
        `invocationRequest(input: {idempotencyKey: "${randomUUID()}", projectId: "${project}", callerKind: "Agent", toolId: "${tool}", toolVersion: "1", declaredClass: READ, ${more.includes("arguments") ? "" : "arguments: {}"} ${more}})`,
        "invocation",
        colleague,
      ),
    propose: (branch: string, run = randomUUID()) =>
      send(
        `proposalCreate(input: {projectId: "shop", runId: "${run}", attemptId: "${run}", agentReleaseId: "coder@1", changeSetRef: "c", system: GITHUB, repository: "Acme/Checkout", branch: "${branch}"})`,
        "proposal",
      ),
    /** A rollout whose one wave is baking. */
    async baking(product: string, guard = 'name: "errors", max: 1') {
      const id = await plan(product, `guards: [{${guard}}]`);
      await send(`rolloutApprove(id: "${id}")`, undefined, colleague);
      await send(`rolloutStart(id: "${id}")`);
      await send(`rolloutInstanceReport(id: "${id}", input: {instanceId: "a", healthy: true})`);
      return id;
    },
    breach: (id: string, value = 2) =>
      send(`rolloutGuardReport(id: "${id}", input: {name: "errors", value: ${value}})`),
  };
}

export async function times<Value>(count: number, make: (at: number) => Promise<Value>): Promise<Value[]> {
  const made: Value[] = [];
  for (let at = 0; at < count; at++) made.push(await make(at));
  return made;
}
