import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Available, type FragmentOf, graphql, type Schema } from "../api/graphql";
import { useRead } from "../api/read";
import { LeaseRow, leaseActions } from "../capacity/lease";
import { ChannelRow, channelActions } from "../notifications/channel";
import { RolloutStanding, rolloutActions } from "../rollouts/commands";
import { CallDetail, callActions, Effect } from "../tools/call";
import { HeldPage, heldActions } from "../tools/held";
import { SandboxPage, sandboxActions } from "../tools/sandbox";
import { RowActions } from "../ui/actions";
import { pageOf, type Target } from "../ui/refs";

export const ConcernRow = graphql(`
  fragment ConcernRow on Concern { kind title severe count items { subjectId name detail since runId } }
`);
export type Concern = FragmentOf<typeof ConcernRow>;

/** The kind of page that an item of each concern has. */
export const pages = {
  ROLLOUT_HALTED: "rollout",
  ROLLOUT_AWAITING_APPROVAL: "rollout",
  ROLLOUT_IDLE: "rollout",
  CALL_INDETERMINATE: "call",
  CALL_AWAITING_APPROVAL: "call",
  TOOL_CHANGED: "heldTool",
  SANDBOX_LEFT_OPEN: "openSandbox",
  LEASE_WAITING: "lease",
  CHECKS_FAILING: "proposal",
  CHANNEL_FAILING: "channel",
} as const satisfies Record<Schema<"ConcernKind">, Target["kind"]>;

const Rollouts = graphql(
  `query RolloutsToActOn($ids: [ID!], $first: Int) { rollouts(filter: { ids: $ids }, first: $first) { nodes { ...RolloutStanding } } }`,
  [RolloutStanding],
);
const Calls = graphql(
  `query CallsToActOn($ids: [ID!], $first: Int) { invocations(filter: { ids: $ids }, first: $first) { nodes { ...CallDetail } } }`,
  [CallDetail],
);
const Leases = graphql(
  `query LeasesToActOn($ids: [ID!], $first: Int) {
    leases(filter: { ids: $ids }, first: $first) { nodes { ...LeaseRow wait { blockers { scope } } availableActions { ...Available } } }
  }`,
  [LeaseRow, Available],
);
const Held = graphql(`query HeldToActOn($first: Int) { heldMcpDefinitions(first: $first) { ...HeldPage } }`, [
  HeldPage,
]);
const Sandboxes = graphql(
  `query SandboxesToActOn($first: Int) { sandboxLeases(filter: { overdue: true }, first: $first) { ...SandboxPage } }`,
  [SandboxPage],
);
const Channels = graphql(`query ChannelsToActOn { notificationChannels { ...ChannelRow } }`, [ChannelRow]);

/** What can be done about each item of a concern, by its id. */
export function useItemActions({ kind, items }: Concern): Map<string, { action: ReactNode; badge?: ReactNode }> {
  const asked = { ids: items.map(({ subjectId }) => subjectId), first: items.length };
  const only = (page: Target["kind"]) => ({ pause: pages[kind] !== page });
  const rollouts = useRead(Rollouts, asked, only("rollout")).data?.rollouts?.nodes ?? [];
  const calls = useRead(Calls, asked, only("call")).data?.invocations?.nodes ?? [];
  const leases = useRead(Leases, asked, only("lease")).data?.leases?.nodes ?? [];
  const held = useRead(Held, { first: asked.first }, only("heldTool")).data?.heldMcpDefinitions?.nodes ?? [];
  const sandboxes = useRead(Sandboxes, { first: asked.first }, only("openSandbox")).data?.sandboxLeases?.nodes ?? [];
  const channels = useRead(Channels, {}, only("channel")).data?.notificationChannels ?? [];

  const found = new Map<string, { action: ReactNode; badge?: ReactNode }>();
  for (const one of rollouts) found.set(one.id, { action: <RowActions {...rolloutActions(one, "next")} /> });
  for (const one of held) found.set(one.id, { action: <RowActions {...heldActions(one)} /> });
  for (const one of sandboxes) found.set(one.id, { action: <RowActions {...sandboxActions(one)} /> });
  for (const one of channels) found.set(one.id, { action: <RowActions {...channelActions(one, "next")} /> });
  for (const one of calls) {
    found.set(one.id, {
      action: <RowActions {...callActions(one, "next")} />,
      badge: <Effect of={one.effectiveClass} />,
    });
  }
  for (const one of leases) {
    const byQuota = one.project && one.wait?.blockers?.[0]?.scope !== "POOL";
    const limit = pageOf(
      byQuota && one.project ? { kind: "project", id: one.project.id } : { kind: "workerPool", id: one.poolId },
    );
    const action = (
      <div className="row-actions">
        <Link className="button" {...limit}>
          See the limit
        </Link>
        <RowActions {...leaseActions(one)} />
      </div>
    );
    found.set(one.id, { action });
  }
  return found;
}
