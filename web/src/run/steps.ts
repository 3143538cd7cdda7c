import { size } from "../capacity/lease";
import { type Pipeline, pipelineName } from "../changes/pipeline";
import { placeOf } from "../changes/proposal";
import { shortCommit, words } from "../format";
import { targetName, waveSummary } from "../rollouts/rollout";
import { runSince } from "../tools/call";
import type { Item, Run } from "./query";

type Subject =
  | { kind: "lease"; of: Item<"leases"> }
  | { kind: "placement"; of: Item<"placements"> }
  | { kind: "call"; of: Item<"invocations"> }
  | { kind: "proposal"; of: Item<"proposals"> }
  | { kind: "pipelineRun"; of: Pipeline }
  | { kind: "rollout" | "wave"; of: Item<"rollouts"> };

/** One row of the timeline. Times are in milliseconds. */
export type Step = Subject & {
  id: string;
  title: string;
  detail: string;
  state: string;
  /** NaN if another application wrote the row without any time. */
  start: number;
  /** When it stopped waiting for room or for approval, and began. Null while it still waits. */
  begun: number | null;
  /** Null while it is under way. */
  end: number | null;
  attemptId?: string;
  children: Step[];
};

export interface Attempt {
  /** Undefined for the steps of a run that names no attempt. */
  id: string | undefined;
  steps: Step[];
}

export const stepIcons = {
  lease: "capacity",
  placement: "compute",
  call: "tool",
  proposal: "change",
  pipelineRun: "pipeline",
  rollout: "rollout",
  wave: "within",
} as const;

type Time = string | null | undefined;

const msOf = (at: Time): number | null => (at ? Date.parse(at) : null);

function span(asked: Time, begun: Time, end: Time) {
  const start = msOf(asked ?? begun ?? end) ?? Number.NaN;
  return { start, begun: msOf(begun), end: msOf(end), children: [] };
}

function leaseStep(of: Item<"leases">): Step {
  return {
    kind: "lease",
    of,
    id: of.id,
    title: `${words(of.holderKind)} lease`,
    detail: `${of.poolId} · ${size(of)}`,
    state: of.state,
    attemptId: of.attempt?.id,
    ...span(of.requestedAt, of.grantedAt, of.releasedAt),
  };
}

function placementStep(of: Item<"placements">): Step {
  return {
    kind: "placement",
    of,
    id: of.id,
    title: of.requirements?.model ?? of.deploymentId,
    detail: of.chosenPoolId ? `on ${of.chosenPoolId}` : "",
    state: of.outcome,
    ...span(of.decidedAt, of.decidedAt, of.decidedAt),
  };
}

function callStep(of: Item<"invocations">): Step {
  return {
    kind: "call",
    of,
    id: of.id,
    title: of.toolId,
    detail: [
      of.effectiveClass.endsWith("WRITE") && words(of.effectiveClass).toLowerCase(),
      of.reconciledBy ? "reconciled" : of.failureClass,
    ]
      .filter(Boolean)
      .join(" · "),
    state: of.state,
    attemptId: of.attempt?.id,
    ...span(of.startedAt, runSince(of), of.endedAt),
  };
}

function pipelineStep(of: Pipeline): Step {
  return {
    kind: "pipelineRun",
    of,
    id: of.id,
    title: pipelineName(of),
    detail: shortCommit(of.commit),
    state: of.state,
    ...span(of.startedAt, of.state === "QUEUED" ? null : of.startedAt, of.completedAt),
  };
}

function proposalStep(of: Item<"proposals">): Step {
  const children = inOrder(of.pipelineRuns?.nodes.map(pipelineStep) ?? []);
  const opened = of.createdAt ?? of.pipelineRuns?.nodes.at(-1)?.startedAt ?? of.updatedAt;
  const over = of.state === "MERGED" || of.state === "CLOSED";
  return {
    kind: "proposal",
    of,
    id: of.id,
    title: of.title ?? of.branch,
    detail: placeOf(of),
    state: of.state,
    attemptId: of.attempt?.id,
    ...span(opened, opened, over ? (of.mergedAt ?? of.updatedAt) : null),
    children,
  };
}

function rolloutStep(of: Item<"rollouts">): Step {
  const children = (of.waves ?? [])
    .filter((wave) => wave.startedAt)
    .map(
      (wave): Step => ({
        kind: "wave",
        of,
        id: `${of.id}.${wave.index}`,
        title: `Wave ${wave.index}`,
        detail: waveSummary(wave),
        state: wave.state,
        ...span(wave.startedAt, wave.startedAt, wave.completedAt ?? of.completedAt),
      }),
    );
  return {
    kind: "rollout",
    of,
    id: of.id,
    title: of.productId,
    detail: targetName(of.target),
    state: of.state,
    ...span(of.plannedAt, of.startedAt, of.completedAt),
    children,
  };
}

/** By start. Those with no time go last. */
function inOrder(steps: Step[]): Step[] {
  const key = ({ start }: Step) => (Number.isNaN(start) ? Number.MAX_SAFE_INTEGER : start);
  return steps.toSorted((a, b) => key(a) - key(b));
}

export function stepsOf(run: Run): Step[] {
  const calls = new Map(
    [run.invocations, run.pressing].flatMap((list) => list?.nodes ?? []).map((call) => [call.id, call]),
  );
  return inOrder([
    ...(run.leases?.nodes.map(leaseStep) ?? []),
    ...(run.placements?.nodes.map(placementStep) ?? []),
    ...[...calls.values()].map(callStep).reverse(),
    ...(run.proposals?.nodes.map(proposalStep) ?? []),
    ...(run.rollouts?.nodes.map(rolloutStep) ?? []),
  ]);
}

/** Groups ordered steps. Placements and rollouts name no attempt, so they join the last one to begin before them. */
export function byAttempt<S extends Pick<Step, "attemptId">>(
  steps: readonly S[],
): { id: string | undefined; steps: S[] }[] {
  const attempts = new Map<string | undefined, S[]>();
  let latest = steps.find(({ attemptId }) => attemptId)?.attemptId;
  for (const step of steps) {
    if (step.attemptId && !attempts.has(step.attemptId)) latest = step.attemptId;
    const id = step.attemptId ?? latest;
    if (!attempts.get(id)?.push(step)) attempts.set(id, [step]);
  }
  return [...attempts].map(([id, members]) => ({ id, steps: members }));
}

export function flatten(steps: readonly Step[]): Step[] {
  return steps.flatMap((step) => [step, ...step.children]);
}

/** Every moment at which something began or ended, with the present for what is under way. */
export function momentsOf(steps: readonly Step[], now: number): number[] {
  return flatten(steps)
    .filter(({ start }) => !Number.isNaN(start))
    .flatMap(({ start, begun, end }) => [start, begun ?? start, end ?? Math.max(now, start)]);
}
