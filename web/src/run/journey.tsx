import type { ReactNode } from "react";
import type { Part } from "../api/part";
import { count, number, sentence, whole, words } from "../format";
import { Icon, type IconName } from "../ui/icon";
import { type Period, useRetention } from "../ui/retention";
import { State, Status, toneOf } from "../ui/state";
import type { Run, RunList } from "./query";

export type Lists = { [List in RunList]: Part<NonNullable<Run[List]>> };

/** The run in five cells, one for each service. `began` is its earliest known moment. */
export function Journey({ lists, run, began }: { lists: Lists; run: Run; began: number | undefined }) {
  const totals = run.callTotals ?? [];
  const cpu = run.capacityUsage && ` · ${whole(run.capacityUsage.cpuMinutes)} CPU min`;
  return (
    <ol className="panel journey" aria-label="Summary by service">
      <Stage name="Capacity" icon="capacity" list={lists.leases} none="No lease" period="leaseDays" began={began}>
        {(latest, leases) => [
          <State key="state" of={(leases.find(({ holderKind }) => holderKind === "RUN") ?? latest).state} />,
          `${count(run.leases?.totalCount ?? leases.length, "lease")}${cpu ?? ""}`,
        ]}
      </Stage>
      <Stage
        name="Compute"
        icon="compute"
        list={lists.placements}
        none="No placement"
        period="placementDays"
        began={began}
      >
        {({ outcome, chosenPoolId, requirements }) => [
          <State key="state" of={outcome} />,
          chosenPoolId ?? requirements?.model,
        ]}
      </Stage>
      <Stage name="Tools" icon="tool" list={lists.invocations} none="No call" period="invocationYears" began={began}>
        {() => [
          <CallsVerdict key="state" totals={totals} />,
          `${count(sum(totals), "call")} · ${count(sum(totals.filter(({ effectiveClass }) => effectiveClass !== "READ")), "write")}`,
        ]}
      </Stage>
      <Stage name="Change" icon="change" list={lists.proposals} none="No proposal" period="proposalYears" began={began}>
        {({ state, checks, mergeFlagged, repository }) => [
          <State key="state" of={state} />,
          mergeFlagged ? "Without passing checks" : checks ? `Checks ${checks.toLowerCase()}` : repository,
        ]}
      </Stage>
      <Stage name="Rollout" icon="rollout" list={lists.rollouts} none="Not shipped" began={began}>
        {({ state, productId, waves, startedAt }) => [
          <State key="state" of={state} />,
          startedAt && waves
            ? `${productId} · ${waves.filter((wave) => wave.state === "SUCCEEDED").length} of ${count(waves.length, "wave")}`
            : productId,
        ]}
      </Stage>
    </ol>
  );
}

interface StageProps<Node> {
  name: string;
  icon: IconName;
  list: Part<{ nodes: readonly Node[] }>;
  none: string;
  period?: Period;
  began: number | undefined;
  children(latest: Node, all: readonly Node[]): [verdict: ReactNode, detail: ReactNode];
}

function Stage<Node>({ name, icon, list, none, period, began, children }: StageProps<Node>) {
  const nodes = list.value?.nodes ?? [];
  const [latest] = nodes;
  const kept = useRetention(latest ? undefined : period);

  function content(): [ReactNode, ReactNode] {
    if (list.loading)
      return [
        <span key="state" aria-busy="true">
          …
        </span>,
        null,
      ];
    if (list.failure) {
      const { outage, message } = list.failure;
      return [
        <Status key="state" tone="warning">
          Unavailable
        </Status>,
        outage ? "The service is not answering" : sentence(message),
      ];
    }
    if (latest) return children(latest, nodes);
    if (kept && began !== undefined && !kept.covers(began)) return ["Older than retention", `Kept for ${kept.text}`];
    return [
      <span key="none" className="muted">
        {none}
      </span>,
      null,
    ];
  }
  const [verdict, detail] = content();
  return (
    <li aria-label={name}>
      <small className="wrap">
        <Icon name={icon} />
        {name}
      </small>
      <strong>{verdict}</strong>
      <small>{detail}</small>
    </li>
  );
}

const mostPressingFirst = [
  "INDETERMINATE",
  "AWAITING_APPROVAL",
  "RUNNING",
  "AUTHORIZED",
  "FAILED",
  "DENIED",
  "CANCELLED",
  "UNKNOWN",
];

type Totals = NonNullable<Run["callTotals"]>;

const sum = (totals: Totals) => totals.reduce((all, { calls }) => all + calls, 0);

function CallsVerdict({ totals }: { totals: Totals }) {
  if (totals.length === 0) return <Status tone="warning">Unknown</Status>;
  const state = mostPressingFirst.find((pressing) => totals.some((total) => total.state === pressing));
  if (!state) return <Status tone="good">All succeeded</Status>;
  return (
    <Status tone={toneOf(state)}>
      {number(sum(totals.filter((total) => total.state === state)))} {words(state).toLowerCase()}
    </Status>
  );
}
