import { Link, type LinkProps } from "@tanstack/react-router";
import { type Connection, graphql, More } from "../api/graphql";
import { mapPart, notRunning, type Part, part } from "../api/part";
import { useRead } from "../api/read";
import { QueuePage } from "../capacity/lease";
import { ProposalRow } from "../changes/proposal";
import { duration } from "../format";
import { ChannelRow } from "../notifications/channel";
import { RolloutStanding } from "../rollouts/commands";
import { CallDetail } from "../tools/call";
import { HeldPage } from "../tools/held";
import { SandboxPage } from "../tools/sandbox";
import { Icon } from "../ui/icon";
import { Page } from "../ui/page";
import { Empty, Loaded, Loading, Panel } from "../ui/panel";
import { pageOf, Ref } from "../ui/refs";
import { Status, type Tone } from "../ui/state";
import { atLeast } from "../ui/table";
import { Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { FirstSteps, useIsNewTenant } from "./first-steps";
import {
  callItem,
  channelItem,
  heldItem,
  type Item,
  longWaitMs,
  proposalItem,
  rolloutItem,
  sandboxItem,
  waitItem,
} from "./items";

// An operation for each service, so that one which hangs holds up only its own panels.
const Rollouts = graphql(
  `query RolloutsNeedingAttention {
    halted: rollouts(filter: { states: [HALTED] }, first: 10) { nodes { ...RolloutStanding } pageInfo { ...More } }
    waiting: rollouts(filter: { states: [AWAITING_APPROVAL, APPROVED] }, first: 10) {
      nodes { ...RolloutStanding } pageInfo { ...More }
    }
  }`,
  [RolloutStanding, More],
);

const Calls = graphql(
  `query CallsNeedingAttention {
    waiting: invocations(filter: { states: [AWAITING_APPROVAL] }, first: 10) { nodes { ...CallDetail } pageInfo { ...More } }
    unsure: invocations(filter: { states: [INDETERMINATE] }, first: 10) { nodes { ...CallDetail } pageInfo { ...More } }
    sandboxLeases(filter: { overdue: true }, first: 10) { ...SandboxPage }
    heldMcpDefinitions(first: 10) { ...HeldPage }
  }`,
  [CallDetail, SandboxPage, HeldPage, More],
);

const Queue = graphql(`query LongestWaits { leaseQueue(first: 10) { ...QueuePage } }`, [QueuePage]);

const Checks = graphql(
  `query FailingChecks {
    proposals(filter: { states: [OPEN, APPROVED, CHANGES_REQUESTED], checks: [FAILING] }, first: 5) {
      nodes { ...ProposalRow } pageInfo { ...More }
    }
  }`,
  [ProposalRow, More],
);

const Channels = graphql(`query FailingChannels { notificationChannels { ...ChannelRow } }`, [ChannelRow]);

interface Concern {
  title: string;
  tone: Tone;
  items: Part<Connection<Item>>;
  all: LinkProps;
}

function itemsOf<Node>(list: Part<Connection<Node>>, item: (node: Node) => Item | null): Part<Connection<Item>> {
  return mapPart(list, ({ nodes, pageInfo }) => {
    const items = nodes.flatMap((node) => item(node) ?? []);
    return {
      nodes: items,
      pageInfo: { ...pageInfo, hasNextPage: pageInfo.hasNextPage && items.length === nodes.length },
    };
  });
}

export function AttentionPage() {
  const rollouts = useRead(Rollouts, {});
  const calls = useRead(Calls, {});
  const queue = useRead(Queue, {});
  const checks = useRead(Checks, {});
  const channels = useRead(Channels, {});
  const allChannels = mapPart(part(channels, "notificationChannels"), (nodes) => ({
    nodes,
    pageInfo: { hasNextPage: false, endCursor: null },
  }));
  // biome-ignore format: a table
  const concerns: Concern[] = [
    { title: "Halted rollouts", tone: "bad", items: itemsOf(part(rollouts, "halted"), rolloutItem),
      all: { to: "/rollouts" } },
    { title: "Indeterminate calls", tone: "warning", items: itemsOf(part(calls, "unsure"), callItem),
      all: { to: "/tools/calls", search: { state: "INDETERMINATE" } } },
    { title: "Calls to approve", tone: "waiting", items: itemsOf(part(calls, "waiting"), callItem),
      all: { to: "/tools/calls", search: { state: "AWAITING_APPROVAL" } } },
    { title: "Rollouts waiting", tone: "waiting", items: itemsOf(part(rollouts, "waiting"), rolloutItem),
      all: { to: "/rollouts" } },
    { title: `Queued for over ${duration(longWaitMs)}`, tone: "waiting", items: itemsOf(part(queue, "leaseQueue"), waitItem),
      all: { to: "/capacity" } },
    { title: "Failing checks", tone: "bad", items: itemsOf(part(checks, "proposals"), proposalItem),
      all: { to: "/changes", search: { state: "OPEN,APPROVED,CHANGES_REQUESTED", checks: "FAILING" } } },
    { title: "Sandboxes left open", tone: "warning", items: itemsOf(part(calls, "sandboxLeases"), sandboxItem),
      all: { to: "/tools/sandboxes", search: { only: "LEFT_OPEN" } } },
    { title: "Held tools", tone: "warning", items: itemsOf(part(calls, "heldMcpDefinitions"), heldItem),
      all: { to: "/tools/held" } },
  ];
  if (allChannels.failure !== notRunning) {
    concerns.push({
      title: "Failing channels",
      tone: "bad",
      items: itemsOf(allChannels, channelItem),
      all: { to: "/notifications" },
    });
  }
  const pressing = concerns.filter(({ items }) => items.failure || items.value?.nodes.length);
  const loading = concerns.some(({ items }) => items.loading);
  const calm = !loading && pressing.length === 0;
  const isNew = useIsNewTenant(calm);
  if (isNew) return <FirstSteps />;

  return (
    <Page
      title="Needs attention"
      summary="Everything that waits for a person, in every service."
      asked={[rollouts, calls, queue, checks, channels]}
    >
      <ul className="panel tally" aria-label="Totals">
        {concerns.map((concern) => (
          <Total key={concern.title} {...concern} />
        ))}
      </ul>
      {pressing.map((concern) => (
        <ConcernPanel key={concern.title} {...concern} />
      ))}
      {loading && <Loading />}
      {calm && isNew === false && (
        <div className="panel">
          <Empty icon="good" title="Nothing needs you">
            This page checks again every few seconds.
          </Empty>
        </div>
      )}
    </Page>
  );
}

function Total({ title, tone, items, all }: Concern) {
  const some = items.value && items.value.nodes.length > 0;
  const unknown = items.failure ? "Unavailable" : items.loading ? "…" : "Not recorded";
  return (
    <li>
      <Link {...all}>
        <span className="large figure">
          {items.value ? <Status tone={some ? tone : "good"}>{atLeast(items.value)}</Status> : <small>{unknown}</small>}
        </span>
        <small>{title}</small>
      </Link>
    </li>
  );
}

function ConcernPanel({ title, tone, items, all }: Concern) {
  return (
    <Panel title={title} tools={items.value?.pageInfo.hasNextPage && <Link {...all}>See all</Link>}>
      <Loaded part={items}>
        {({ nodes }) => (
          <ul className="concerns" data-tone={tone}>
            {nodes.map(({ target, title: name, badge, detail, runId, since, action }) => (
              <li key={`${target.id} ${since}`}>
                <Icon name={tone} />
                <Stacked below={detail}>
                  <Link {...pageOf(target)}>{name}</Link> {badge}
                </Stacked>
                <small className="dotted">
                  {runId && (
                    <Ref kind="run" id={runId} focus={target.id}>
                      View run
                    </Ref>
                  )}
                  <Ago at={since} />
                </small>
                {action}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Panel>
  );
}
