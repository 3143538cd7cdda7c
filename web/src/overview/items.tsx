import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { FragmentOf, Schema } from "../api/graphql";
import { type Lease, leaseActions, type QueuePage } from "../capacity/lease";
import { type ProposalRow, placeOf } from "../changes/proposal";
import { count, minute, sentence } from "../format";
import { type Channel, channelActions } from "../notifications/channel";
import { rolloutActions, type Standing } from "../rollouts/commands";
import { targetName } from "../rollouts/rollout";
import { type Call, callActions, Effect } from "../tools/call";
import { type Held, heldActions } from "../tools/held";
import { type SandboxPage, sandboxActions } from "../tools/sandbox";
import { RowActions } from "../ui/actions";
import { pageOf, type Target } from "../ui/refs";

export const longWaitMs = 5 * minute;

/** One thing that needs a person. */
export interface Item {
  target: Target;
  title: string;
  badge?: ReactNode;
  detail: ReactNode;
  runId: string | undefined;
  since: string | null | undefined;
  action: ReactNode;
}

export function rolloutItem(rollout: Standing): Item {
  const plan = `${targetName(rollout.target)} in ${count(rollout.waves?.length ?? 0, "wave")}`;
  const next = rollout.state === "APPROVED" ? "Approved, and not started" : `Planned by ${rollout.requestedBy}`;
  return {
    target: { kind: "rollout", id: rollout.id },
    title: rollout.productId,
    detail: rollout.state === "HALTED" ? sentence(rollout.halt?.message ?? plan) : `${next}: ${plan}`,
    runId: rollout.sourceRun?.id,
    since: rollout.halt?.at ?? rollout.plannedAt,
    action: <RowActions {...rolloutActions(rollout, "next")} />,
  };
}

export function callItem(call: Call): Item {
  return {
    target: { kind: "call", id: call.id },
    title: call.toolId,
    badge: <Effect of={call.effectiveClass} />,
    detail:
      call.arguments === null ? call.project?.id : <code className="clipped">{JSON.stringify(call.arguments)}</code>,
    runId: call.run?.id,
    since: call.startedAt,
    action: <RowActions {...callActions(call, "next")} />,
  };
}

export function waitItem({ lease, since, blockers }: FragmentOf<typeof QueuePage>["nodes"][number]): Item | null {
  if (!lease || Date.now() - Date.parse(since) < longWaitMs) return null;
  return {
    target: { kind: "lease", id: lease.id },
    title: lease.holderId,
    detail: sentence(blockers?.[0]?.message ?? ""),
    runId: lease.run?.id,
    since,
    action: (
      <div className="row-actions">
        <Link className="button" {...pageOf(blockerOf(lease, blockers?.[0]?.scope))}>
          See the limit
        </Link>
        <RowActions {...leaseActions(lease)} />
      </div>
    ),
  };
}

function blockerOf({ project, poolId }: Lease, scope: Schema<"LeaseLimitScope"> | undefined): Target {
  return project && scope !== "POOL" ? { kind: "project", id: project.id } : { kind: "workerPool", id: poolId };
}

export function proposalItem(proposal: FragmentOf<typeof ProposalRow>): Item {
  const target: Target = { kind: "proposal", id: proposal.id };
  return {
    target,
    title: proposal.title ?? proposal.branch,
    detail: placeOf(proposal),
    runId: proposal.run?.id,
    since: proposal.updatedAt,
    action: (
      <Link className="button" {...pageOf(target)}>
        See the checks
      </Link>
    ),
  };
}

export function sandboxItem(sandbox: FragmentOf<typeof SandboxPage>["nodes"][number]): Item {
  return {
    target: { kind: "call", id: sandbox.invocationId },
    title: sandbox.invocation?.toolId ?? "A call that is gone",
    detail: `Still open in ${sandbox.poolId}, with expired credentials`,
    runId: sandbox.invocation?.run?.id,
    since: sandbox.credentialExpiry,
    action: <RowActions {...sandboxActions(sandbox)} />,
  };
}

export function heldItem(held: Held): Item {
  return {
    target: { kind: "heldTool", id: held.id },
    title: held.toolId,
    detail: held.previousDefinition ? "Its server has changed its definition" : "Its server has added it",
    runId: undefined,
    since: held.seenAt,
    action: <RowActions {...heldActions(held)} />,
  };
}

export function channelItem(channel: Channel): Item | null {
  if (!channel.failing) return null;
  return {
    target: { kind: "channel", id: channel.id },
    title: channel.name,
    detail: sentence(channel.lastError ?? ""),
    runId: undefined,
    since: channel.failingSince,
    action: <RowActions {...channelActions(channel, "next")} />,
  };
}
