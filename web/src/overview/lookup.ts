import { graphql, type ResultOf } from "../api/graphql";
import { ProposalChip, placeOf } from "../changes/proposal";
import { isGuid, shortId } from "../format";
import type { Target } from "../ui/refs";

// The text's shape decides which of these is asked.
export const ByGuid = graphql(
  `query FindGuid($id: ID!) {
    run(id: $id) {
      leases(first: 1) { nodes { id } }
      placements(first: 1) { nodes { id } }
      invocations(first: 1) { nodes { id } }
      proposals(first: 1) { nodes { id } }
      rollouts(first: 1) { nodes { id } }
    }
    attempt(id: $id) {
      leases(first: 1) { nodes { run { id } } }
      invocations(first: 1) { nodes { run { id } } }
      proposals(first: 1) { nodes { run { id } } }
    }
    lease(id: $id) { id holderId run { id } }
    placement(id: $id) { id deploymentId run { id } }
    invocation(id: $id) { id toolId run { id } }
    sandboxLease(id: $id) { invocation { id toolId run { id } } }
    proposal(id: $id) { ...ProposalChip run { id } }
    pipelineRun(id: $id) { id definitionRef proposal { run { id } } }
    rollout(id: $id) { id productId sourceRun { id } }
    shipping: rollouts(filter: { targetReleaseId: $id }, first: 10) { nodes { id productId sourceRun { id } } }
  }`,
  [ProposalChip],
);

// This is apart, since a graph may leave out the runs service.
export const Runs = graphql(`
  query FindRun($text: String!) { runs(filter: { idMatch: $text }, first: 10) { nodes { id title } } }
`);

export const ByDigits = graphql(
  `query FindDigits($text: String!) {
    leases(filter: { idMatch: $text }, first: 10) { nodes { id holderId run { id } } }
    placements(filter: { idMatch: $text }, first: 10) { nodes { id deploymentId run { id } } }
    invocations(filter: { idMatch: $text }, first: 10) { nodes { id toolId run { id } } }
    proposals(filter: { idMatch: $text }, first: 10) { nodes { ...ProposalChip run { id } } }
    pipelinesByDigits: pipelineRuns(filter: { idMatch: $text }, first: 10) { nodes { id definitionRef proposal { run { id } } } }
    rollouts(filter: { idMatch: $text }, first: 10) { nodes { id productId sourceRun { id } } }
  }`,
  [ProposalChip],
);

export const ByBuild = graphql(`
  query FindBuild($text: String!) {
    builds: pipelineRuns(filter: { url: $text }, first: 10) { nodes { id definitionRef proposal { run { id } } } }
  }
`);

export const ByChange = graphql(
  `query FindChange($text: String!, $commit: Boolean!) {
    byCommit: proposals(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { ...ProposalChip run { id } } }
    byPullRequest: proposals(filter: { pullRequest: $text }, first: 10) @skip(if: $commit) { nodes { ...ProposalChip run { id } } }
    pipelineRuns(filter: { commit: $text }, first: 10) @include(if: $commit) { nodes { id definitionRef proposal { run { id } } } }
  }`,
  [ProposalChip],
);

export const ByName = graphql(
  `query FindName($id: ID!, $text: String!, $tool: String!, $version: String!) {
    workerPool(id: $id) { id }
    computePool(id: $id) { id }
    project(id: $id) {
      quota { id }
      leases(first: 1) { nodes { id } }
      invocations(first: 1) { nodes { id } }
      proposals(first: 1) { nodes { id } }
      pipelineRuns(first: 1) { nodes { id } }
    }
    assetRelease(id: $id) {
      tools(first: 1) { nodes { toolId } }
      authoredProposals(first: 1) { nodes { id } }
      rollouts(first: 1) { nodes { id } }
    }
    tool(toolId: $tool, version: $version) { toolId version }
    tools(filter: { toolId: $text }, first: 20) { nodes { toolId version } }
    held: leases(filter: { holderId: $text }, first: 5) { nodes { id holderId run { id } } }
    ofProduct: rollouts(filter: { productId: $text }, first: 1) { nodes { id } }
    onBranch: proposals(filter: { branch: $text }, first: 10) { nodes { ...ProposalChip run { id } } }
  }`,
  [ProposalChip],
);

/** What a pasted text could be. Quotes and braces that were copied with it are dropped. */
export function lookupOf(pasted: string) {
  const bare = pasted.trim().replace(/^["'`{<]+|["'`}>,.;)]+$/g, "");
  const text = isGuid(bare) ? bare.toLowerCase() : bare;
  const address = /^(https?:\/\/|[\w.-]+\.[a-z]+\/[^/]+\/[^/]+\/.)/i.test(text);
  const at = text.lastIndexOf("@");
  return {
    text,
    tool: at > 0 ? text.slice(0, at) : text,
    version: text.slice(at + 1),
    guid: isGuid(text),
    digits: /^[0-9a-f][0-9a-f-]{7,34}$/i.test(text),
    build: address && /\/actions\/runs\/\d|[?&]buildId=\d/.test(text),
    commit: /^[0-9a-f]{4,64}$/i.test(text) || (address && /\/commits?\/[0-9a-f]{4,64}/i.test(text)),
    pullRequest: /[#!]\d+$/.test(text) || (address && /\/pull(request)?s?\/\d+/i.test(text)),
    name: !address,
  };
}

export interface Match {
  noun: string;
  name: string;
  target: Target;
}

type Found = Partial<
  ResultOf<typeof Runs> &
    ResultOf<typeof ByDigits> &
    ResultOf<typeof ByBuild> &
    ResultOf<typeof ByGuid> &
    ResultOf<typeof ByChange> &
    ResultOf<typeof ByName>
>;
type Held = { id: string } | null | undefined;

/** What the text names. Whatever belongs to a run leads to its place on that run's timeline. */
export function matchesIn(found: Found, text: string): Match[] {
  const matches: Match[] = [];
  const add = (noun: string, name: string, target: Target) => matches.push({ noun, name, target });
  const onRun = (noun: string, name: string, kind: Exclude<Target["kind"], "tool">, id: string, run: Held) =>
    add(noun, name, run ? { kind: "run", id: run.id, focus: id } : { kind, id });

  for (const { id, title } of found.runs?.nodes ?? []) add("Run", title ?? shortId(id), { kind: "run", id });
  if (hasRows(found.run)) add("Run", shortId(text), { kind: "run", id: text });
  const { leases, invocations, proposals } = found.attempt ?? {};
  const attempted = [leases, invocations, proposals].map((list) => list?.nodes[0]?.run).find(Boolean);
  if (attempted) add("Attempt", shortId(text), { kind: "run", id: attempted.id, focus: text });

  for (const { id, holderId, run } of all(found.lease, found.held, found.leases))
    onRun("Lease", holderId, "lease", id, run);
  for (const { id, deploymentId, run } of all(found.placement, found.placements))
    onRun("Placement", deploymentId, "placement", id, run);
  for (const { id, toolId, run } of all(found.invocation ?? found.sandboxLease?.invocation, found.invocations))
    onRun("Call", toolId, "call", id, run);
  for (const { id, productId, sourceRun } of all(found.rollout, found.shipping, found.rollouts))
    onRun("Rollout", productId, "rollout", id, sourceRun);

  const changes = all(found.proposal, found.byCommit, found.byPullRequest, found.proposals, found.onBranch);
  for (const change of changes) onRun("Proposal", placeOf(change), "proposal", change.id, change.run);
  // A commit's pipeline runs are on its proposal's timeline already.
  for (const { id, definitionRef, proposal } of all(
    found.pipelineRun,
    found.builds,
    found.pipelinesByDigits,
    changes.length > 0 ? null : found.pipelineRuns,
  )) {
    onRun("Pipeline run", definitionRef, "pipelineRun", id, proposal?.run);
  }

  if (found.workerPool) add("Worker pool", text, { kind: "workerPool", id: found.workerPool.id });
  if (found.computePool) add("GPU pool", text, { kind: "computePool", id: found.computePool.id });
  if (found.project?.quota || hasRows(found.project)) add("Project", text, { kind: "project", id: text });
  if (hasRows(found.assetRelease)) add("Release", text, { kind: "release", id: text });
  for (const { toolId, version } of all(found.tool, found.tools))
    add("Tool", `${toolId} ${version}`, { kind: "tool", id: toolId, version });
  for (const { id } of found.ofProduct?.nodes ?? []) add("Product's latest rollout", text, { kind: "rollout", id });

  return [...new Map(matches.map((match) => [JSON.stringify(match.target), match])).values()];
}

function all<Node>(one: Node | null | undefined, ...lists: ({ nodes: readonly Node[] } | null | undefined)[]): Node[] {
  return [...(one ? [one] : []), ...lists.flatMap((list) => list?.nodes ?? [])];
}

/** Any well-formed id gives a run, a project or a release. It is real if one of its lists has a row. */
export function hasRows(entity: object | null | undefined): boolean {
  return Object.values(entity ?? {}).some((list) => list?.nodes?.length > 0);
}
