import { Link, useParams } from "@tanstack/react-router";
import { lazy, Suspense } from "react";
import { distinct, part } from "../api/part";
import { type Reading, useRead } from "../api/read";
import { duration, minute, moment, sentence, shortId, words } from "../format";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { Absent, Page } from "../ui/page";
import { Empty, Gaps, Loading, Panel, Unavailable } from "../ui/panel";
import { Ref } from "../ui/refs";
import { Notice, Tag, toneOf } from "../ui/state";
import { Copyable } from "../ui/text";
import { useNow } from "../ui/time";
import { useIsPhone } from "../ui/width";
import { Account, AccountQuery } from "./account";
import { Concerns } from "./concerns";
import { Journey, type Lists } from "./journey";
import { lineageOf } from "./lineage";
import { LineageTree } from "./lineage-view";
import { type Run, RunQuery } from "./query";
import { RunState, runActions, runs } from "./run";
import { scaleOf } from "./scale";
import { byAttempt, momentsOf, stepsOf } from "./steps";
import { Timeline } from "./timeline";

const LineageGraph = lazy(() => import("./lineage-graph"));

const callsAtFirst = 200;
const callsAtMost = 1000;

export default function RunPage() {
  const { id } = useParams({ from: "/runs/$id" });
  const { params, set } = useAddress();
  const calls = params.calls === "all" ? callsAtMost : callsAtFirst;
  const answer: Reading<{ run: Run | null }> = useRead(RunQuery, { id, calls });
  // The cost of a lease grows with time alone.
  const account = useRead(AccountQuery, { id, usage: params.usage, history: params.history }, { everyMs: minute });
  const own = account.data?.run?.state ? account.data.run : undefined;
  const now = useNow();
  const isPhone = useIsPhone();
  const run = answer.data?.run;
  if (!run) return <Absent noun="Run" parent={runs} part={part(answer, "run")} asked={[answer]} />;

  const lists: Lists = {
    leases: part(answer, "run", "leases"),
    placements: part(answer, "run", "placements"),
    invocations: part(answer, "run", "invocations"),
    proposals: part(answer, "run", "proposals"),
    rollouts: part(answer, "run", "rollouts"),
  };
  const failures = distinct(Object.values(lists).flatMap(({ failure, gaps }) => failure ?? gaps));
  const steps = stepsOf(run);
  const attempts = byAttempt(steps);
  const moments = momentsOf(steps, now);
  const scale = scaleOf(moments);
  const began = moments.length > 0 ? scale.start : undefined;
  const project =
    own?.project ?? [run.leases, run.invocations, run.proposals].map((list) => list?.nodes[0]?.project).find(Boolean);
  const agent = own?.agentRelease ?? run.proposals?.nodes[0]?.agentRelease;
  const name = `Run ${shortId(run.id)}`;
  const change = own?.title ?? run.proposals?.nodes[0]?.title;
  const lineage = lineageOf(run.id, attempts);

  const summary = (
    <span className="dotted">
      {project && <Ref kind="project" id={project.id} />}
      {agent && <Ref kind="release" id={agent.id} />}
      {own?.startedBy && <span>by {own.startedBy}</span>}
      {began !== undefined && <span>{moment(began)}</span>}
      {scale.end > scale.start && (
        <span>{`${duration(scale.end - scale.start)}${scale.end === now ? " so far" : ""}`}</span>
      )}
      <Copyable text={run.id} />
    </span>
  );
  const nothing =
    answer.incomplete || part(account).loading ? (
      <Loading />
    ) : failures[0] ? (
      <Unavailable failure={failures[0]} />
    ) : own ? (
      <Empty title="No steps yet">It has taken no lease, called no tool and proposed nothing.</Empty>
    ) : (
      <Empty icon="search" title="Nothing is known of this run">
        No service has a record of it in this tenant. It may be older than retention, or the id may be of something
        else:{" "}
        <Link to="/search" search={{ q: id }}>
          search for it
        </Link>
        .
      </Empty>
    );
  return (
    <Page
      title={change ?? name}
      badge={
        <>
          {own && <RunState of={own.state} pill />}
          {change && <Tag>{name}</Tag>}
        </>
      }
      parent={runs}
      summary={summary}
      actions={own && <Actions {...runActions(own)} />}
      asked={[answer, account]}
    >
      {own?.state && own.endReason && own.state !== "SUCCEEDED" && (
        <Notice tone={toneOf(own.state)} title={words(own.state)}>
          {sentence(own.endReason)}
        </Notice>
      )}
      <Journey lists={lists} run={run} began={began} />
      <Concerns steps={steps} />
      <Panel title="Timeline" note="Select a step for its details">
        {steps.length === 0 ? (
          nothing
        ) : (
          <>
            <Gaps failures={failures} />
            <Cut run={run} onMore={calls < callsAtMost ? () => set({ calls: "all" }, true) : undefined} />
            <Timeline
              attempts={attempts}
              scale={scale}
              now={now}
              focus={params.focus}
              onFocus={(focus) => set({ focus }, true)}
            />
          </>
        )}
      </Panel>
      {steps.length > 0 && (
        <Panel title="Lineage" note="What each attempt used, changed and shipped">
          <Suspense fallback={<Loading />}>
            {isPhone ? <LineageTree branches={lineage.children} /> : <LineageGraph root={lineage} />}
          </Suspense>
        </Panel>
      )}
      {(own || account.error) && <Account answer={account} />}
    </Page>
  );
}

/** Says which lists are longer than the page shows. */
function Cut({ run, onMore }: { run: Run; onMore?(): void }) {
  const { leases, placements, invocations: calls, proposals, rollouts } = run;
  const pipelines = proposals?.nodes.find(({ pipelineRuns }) => pipelineRuns?.pageInfo.hasNextPage)?.pipelineRuns;
  const cut = Object.entries({ leases, placements, calls, proposals, "pipeline runs": pipelines, rollouts }).flatMap(
    ([noun, list]) => (list?.pageInfo.hasNextPage ? `${list.nodes.length} ${noun}` : []),
  );
  if (cut.length === 0) return null;
  return (
    <p className="gap" data-tone="quiet">
      Only the latest {cut.join(" and ")} are shown.
      {calls?.pageInfo.hasNextPage && onMore && (
        <button type="button" onClick={onMore}>
          Show more calls
        </button>
      )}
      {calls?.pageInfo.hasNextPage && (
        <Link to="/tools/calls" search={{ run: run.id }}>
          List every call
        </Link>
      )}
    </p>
  );
}
