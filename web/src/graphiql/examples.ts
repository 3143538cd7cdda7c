import type { Examples } from "./questions";

const query = `query GraphiQLExamples {
  halted: rollouts(filter: { states: [HALTED] }, first: 10) { ...Rollouts }
  running: rollouts(filter: { states: [RUNNING] }, first: 1) { ...Rollouts }
  latest: rollouts(first: 10) { ...Rollouts }
  waiting: leases(filter: { states: [PENDING] }, first: 1) { ...Leases }
  leases(first: 1) { ...Leases }
  invocations(first: 1) { nodes { tool { toolId version } } }
  proposals(first: 20) { nodes { agentRelease { id } } }
}
fragment Rollouts on RolloutConnection { nodes { id sourceRun { id } } }
fragment Leases on CapacityLeaseConnection { nodes { pool { id } project { id } } }`;

type Page<Node> = { nodes: Node[] } | null;
type Ref = { id: string } | null;

type Found = Partial<
  Record<"halted" | "running" | "latest", Page<{ id: string; sourceRun: Ref }>> &
    Record<"waiting" | "leases", Page<{ pool: Ref; project: Ref }>> & {
      invocations: Page<{ tool: { toolId: string; version: string } | null }>;
      proposals: Page<{ agentRelease: Ref }>;
    }
>;

/** Finds ids of the caller's tenant that give each question something to show. */
export async function findExamples(token: string | undefined): Promise<(operation: string) => Examples> {
  const found = token ? await ask(token) : {};
  const rollouts = [...(found.halted?.nodes ?? []), ...(found.latest?.nodes ?? [])];
  const lease = found.waiting?.nodes[0] ?? found.leases?.nodes[0];
  const tool = found.invocations?.nodes[0]?.tool ?? undefined;
  const examples = {
    ...tool,
    toolAtVersion: tool && `${tool.toolId}@${tool.version}`,
    rollout: (rollouts.find(({ sourceRun }) => sourceRun) ?? rollouts[0])?.id,
    pool: lease?.pool?.id,
    project: lease?.project?.id,
    release: found.proposals?.nodes.find(({ agentRelease }) => agentRelease)?.agentRelease?.id,
  };
  const live = { ...examples, rollout: found.running?.nodes[0]?.id ?? examples.rollout };
  return (operation) => (operation === "Watch" ? live : examples);
}

async function ask(token: string): Promise<Found> {
  try {
    const response = await fetch("/graphql", {
      method: "POST",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
      body: JSON.stringify({ query }),
      signal: AbortSignal.timeout(5000),
    });
    const answer: { data?: Found | null } = await response.json();
    return answer.data ?? {};
  } catch {
    // The tabs open with empty variables, and running one shows what is wrong.
    return {};
  }
}
