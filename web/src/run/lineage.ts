import { count, shortId, words } from "../format";
import type { IconName } from "../ui/icon";
import type { Target } from "../ui/refs";
import { type Attempt, type Step, stepIcons } from "./steps";

/** One box of the lineage graph, with what came of it. */
export interface Branch {
  key: string;
  icon: IconName;
  title: string;
  detail: string;
  state?: string;
  target?: Target;
  children: Branch[];
}

export interface Placed<Node> {
  node: Node;
  parent?: Node;
  left: number;
  row: number;
}

/** The run as a tree: its attempts, what each used and changed, and what checked and shipped the change. */
export function lineageOf(runId: string, attempts: readonly Attempt[]): Branch {
  const steps = attempts.flatMap((attempt) => attempt.steps);
  const rollouts = steps.filter(({ kind }) => kind === "rollout").map(branchOf);
  const carriers = ({ kind, of }: Step) =>
    rollouts.filter(
      ({ key }) => kind === "proposal" && "rollouts" in of && of.rollouts?.nodes.some(({ id }) => id === key),
    );
  const carrying = steps.flatMap(carriers);

  const withRollouts = (step: Step): Branch => {
    const branch = branchOf(step);
    const shipped = carriers(step).map((rollout) => ({ ...rollout, key: `${step.id}.${rollout.key}` }));
    return { ...branch, children: [...branch.children, ...shipped] };
  };
  const groups = attempts.flatMap(({ id, steps: own }, at): Branch[] => {
    const children = [
      ...own.filter(({ kind }) => kind === "lease" || kind === "placement").map(branchOf),
      ...callBranches(
        runId,
        own.filter((step) => step.kind === "call"),
      ),
      ...own.filter(({ kind }) => kind === "proposal").map(withRollouts),
    ];
    if (!id) return children;
    const target: Target = { kind: "run", id: runId, focus: id };
    return [{ key: id, icon: "attempt", title: `Attempt ${at + 1}`, detail: shortId(id), target, children }];
  });
  return {
    key: runId,
    icon: "run",
    title: "Run",
    detail: shortId(runId),
    children: [...groups, ...rollouts.filter((rollout) => !carrying.includes(rollout))],
  };
}

function branchOf(step: Step): Branch {
  const { id, kind, title, state } = step;
  const target: Target = { kind: kind === "wave" ? "rollout" : kind, id: step.of.id };
  // A pipeline runs many times under one name, so its commit tells the runs apart.
  const detail = kind === "pipelineRun" ? `${words(state)} · ${step.detail}` : words(state);
  return { key: id, icon: stepIcons[kind], title, detail, state, target, children: childrenOf(step) };
}

function childrenOf({ kind, of, id, children }: Step): Branch[] {
  const pool = (icon: IconName, detail: string, target: Target) => [
    { key: `${id}.pool`, icon, title: target.id, detail, target, children: [] },
  ];
  if (kind === "lease") return pool("capacity", "Worker pool", { kind: "workerPool", id: of.poolId });
  if (kind === "placement" && of.chosenPoolId)
    return pool("compute", "GPU pool", { kind: "computePool", id: of.chosenPoolId });
  return kind === "proposal" ? children.map(branchOf) : [];
}

/** One box for the reads that succeeded, and one for each other tool version and state. */
function callBranches(runId: string, calls: readonly (Step & { kind: "call" })[]): Branch[] {
  const groups = new Map<string, Branch & { calls: number }>();
  for (const { id, state, of } of calls) {
    const routine = of.effectiveClass === "READ" && state === "SUCCEEDED";
    const group = routine ? "reads" : JSON.stringify([of.toolId, of.toolVersion, state]);
    const known = groups.get(group);
    const total = (known?.calls ?? 0) + 1;
    const key = known?.key ?? id;
    groups.set(group, {
      key,
      icon: "tool",
      title: routine ? count(total, "read") : of.toolId,
      detail: total > 1 && !routine ? `${words(state)} × ${total}` : words(state),
      state,
      target: { kind: "run", id: runId, focus: key },
      children: [],
      calls: total,
    });
  }
  return [...groups.values()];
}

/** Gives each leaf a row of its own, and centres each parent on its children. */
export function layOut<Node extends { children: Node[] }>(root: Node, widthOf: (node: Node) => number): Placed<Node>[] {
  const placed: Placed<Node>[] = [];
  let rows = 0;
  const place = (node: Node, left: number, parent?: Node): number => {
    const entry = { node, parent, left, row: 0 };
    placed.push(entry);
    const below = node.children.map((child) => place(child, left + widthOf(node), node));
    entry.row = below.length > 0 ? (Math.min(...below) + Math.max(...below)) / 2 : rows++;
    return entry.row;
  };
  place(root, 0);
  return placed;
}
