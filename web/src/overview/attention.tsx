import { Link } from "@tanstack/react-router";
import { graphql } from "../api/graphql";
import { notRunning, part } from "../api/part";
import { useRead } from "../api/read";
import { count, minute, number, sentence, visible } from "../format";
import { useAddress } from "../ui/address";
import { Icon } from "../ui/icon";
import { Page } from "../ui/page";
import { Empty, Loading, Panel, Unavailable } from "../ui/panel";
import { pageOf, Ref } from "../ui/refs";
import { Status } from "../ui/state";
import { Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { FirstSteps, useIsNewTenant } from "./first-steps";
import { type Concern, ConcernRow, pages, useItemActions } from "./item-actions";

// An operation for each service, so that one which hangs holds up only its own panels.
const Rollouts = graphql(
  `query RolloutsAttention($first: Int) { concerns: rolloutsAttention(first: $first) { ...ConcernRow } }`,
  [ConcernRow],
);
const Tools = graphql(
  `query ToolsAttention($first: Int) { concerns: toolsAttention(first: $first) { ...ConcernRow } }`,
  [ConcernRow],
);
const Capacity = graphql(
  `query CapacityAttention($first: Int) { concerns: capacityAttention(first: $first) { ...ConcernRow } }`,
  [ConcernRow],
);
const Pipelines = graphql(
  `query PipelinesAttention($first: Int) { concerns: pipelinesAttention(first: $first) { ...ConcernRow } }`,
  [ConcernRow],
);
const Channels = graphql(
  `query NotificationsAttention($first: Int) { concerns: notificationsAttention(first: $first) { ...ConcernRow } }`,
  [ConcernRow],
);

const shownAtFirst = 10;
const shownAtMost = 200;
/** A wait grows long, credentials expire and a channel begins to fail with no entry in a feed. */
const byTime = { everyMs: minute };

export function AttentionPage() {
  const only = useAddress().params.kind;
  const asked = { first: only ? shownAtMost : shownAtFirst };
  const answers = {
    Rollouts: useRead(Rollouts, asked),
    Tools: useRead(Tools, asked, byTime),
    Capacity: useRead(Capacity, asked, byTime),
    Changes: useRead(Pipelines, asked),
    Notifications: useRead(Channels, asked, byTime),
  };
  const parts = Object.entries(answers).map(([service, answer]) => ({ service, ...part(answer, "concerns") }));
  const concerns = parts.flatMap(({ value }) => value ?? []).sort((a, b) => Number(b.severe) - Number(a.severe));
  const unknown = parts.filter(({ failure }) => failure && failure !== notRunning);
  const pressing = concerns.filter((concern) => concern.count > 0);
  const loading = parts.some((one) => one.loading);
  const calm = !loading && pressing.length + unknown.length === 0;
  const isNew = useIsNewTenant(calm);
  if (isNew) return <FirstSteps />;

  return (
    <Page
      title="Needs attention"
      summary="Everything that waits for a person, in every service."
      asked={Object.values(answers)}
    >
      <ul className="panel tally" aria-label="Totals">
        {concerns.map((concern) => (
          <li key={concern.kind}>
            <Link to="/" search={{ kind: concern.kind === only || concern.count === 0 ? undefined : concern.kind }}>
              <span className="large figure">
                <Status tone={toneOf(concern)}>{number(concern.count)}</Status>
              </span>
              <small>{concern.title}</small>
            </Link>
          </li>
        ))}
      </ul>
      {unknown.map(({ service, failure }) => (
        <Panel key={service} title={service}>
          {failure && <Unavailable failure={failure} />}
        </Panel>
      ))}
      {pressing
        .filter(({ kind }) => kind === only || !pressing.some((other) => other.kind === only))
        .map((concern) => (
          <ConcernPanel key={concern.kind} concern={concern} whole={concern.kind === only} />
        ))}
      {loading && <Loading />}
      {calm && isNew === false && (
        <div className="panel">
          <Empty icon="good" title="Nothing needs you">
            This page changes as soon as something does.
          </Empty>
        </div>
      )}
    </Page>
  );
}

function toneOf(concern: Concern) {
  if (concern.count === 0) return "good";
  return concern.severe ? "bad" : "waiting";
}

function ConcernPanel({ concern, whole }: { concern: Concern; whole: boolean }) {
  const { kind, title, items } = concern;
  const actions = useItemActions(concern);
  const more = concern.count > items.length;
  const link = (
    <Link to="/" search={{ kind: whole ? undefined : kind }}>
      {whole ? "See every kind" : "See more"}
    </Link>
  );
  return (
    <Panel
      title={title}
      note={more && `${count(items.length, "item")} of ${number(concern.count)}`}
      tools={(more || whole) && link}
    >
      <ul className="concerns" data-tone={toneOf(concern)}>
        {items.map(({ subjectId: id, name, detail, runId, since }) => (
          <li key={id}>
            <Icon name={toneOf(concern)} />
            <Stacked
              below={pages[kind] === "call" ? <code className="clipped">{visible(detail)}</code> : sentence(detail)}
            >
              <Link {...pageOf({ kind: pages[kind], id })}>{visible(name)}</Link> {actions.get(id)?.badge}
            </Stacked>
            <small className="dotted">
              {runId && (
                <Ref kind="run" id={runId} focus={id}>
                  View run
                </Ref>
              )}
              <Ago at={since} />
            </small>
            {actions.get(id)?.action}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
