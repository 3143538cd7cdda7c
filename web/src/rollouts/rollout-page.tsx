import { Link, useParams } from "@tanstack/react-router";
import { graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { ProposalChip, ProposalChips } from "../changes/proposal";
import { duration, second, shortId, straight, words } from "../format";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Gaps, Loaded, Panel } from "../ui/panel";
import { Ref, RunButton } from "../ui/refs";
import { Notice, State, toneOf } from "../ui/state";
import { Paged } from "../ui/table";
import { Copyable, Facts, Json } from "../ui/text";
import { When } from "../ui/time";
import { Changes } from "./changes";
import { RolloutStanding, rolloutActions } from "./commands";
import { EventRow, Events, useProgress } from "./events";
import { Gates, GateVerdict } from "./gates";
import { GuardDetail } from "./guard";
import { Guards } from "./guards";
import { Ladder, WaveDetail } from "./ladder";
import { Countdown, Live, Situation } from "./live";
import { board, targetName } from "./rollout";

const Query = graphql(
  `query Rollout($id: ID!, $events: String, $history: String) {
    rollout(id: $id) {
      ...RolloutStanding
      approvedBy undoesId undoneBy { id } progressDeadlineSeconds guardsJson
      previousTarget { releaseId assetReleaseId }
      ladder: waves { ...WaveDetail }
      guards { ...GuardDetail }
      gates { ...GateVerdict }
      origin: sourceRun { proposals(first: 5) { nodes { ...ProposalChip } } }
      events(first: 100, after: $events) { nodes { ...EventRow } pageInfo { ...More } }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [RolloutStanding, WaveDetail, GuardDetail, GateVerdict, ProposalChip, EventRow, More, HistoryPage],
);
type Rollout = NonNullable<ResultOf<typeof Query>["rollout"]>;

export default function RolloutPage() {
  const { id } = useParams({ from: "/rollouts/$id" });
  const { events, history } = useAddress().params;
  const answer = useRead(Query, { id, events, history });
  const progress = useProgress(id, answer.refresh);
  const rollout = answer.data?.rollout;
  if (!rollout) return <Absent noun="Rollout" parent={board} part={part(answer, "rollout")} asked={[answer]} />;

  const badge = (
    <>
      <State of={rollout.state} pill />
      <Live state={progress} />
    </>
  );
  const actions = (
    <>
      <Actions {...rolloutActions(rollout, "all")} />
      <RunButton run={rollout.sourceRun} focus={rollout.id} />
    </>
  );
  const log = part(answer, "rollout", "events");
  const aside = (
    <>
      <Panel title="Events">
        <Paged part={log} cursor="events" empty={<Events of={[]} />}>
          {(nodes) => <Events of={nodes} />}
        </Paged>
      </Panel>
      <Panel title="Plan">
        <Gaps failures={part(answer, "rollout", "origin").gaps} />
        <div className="padded">
          <PlanFacts rollout={rollout} />
        </div>
      </Panel>
    </>
  );
  return (
    <Page
      title={rollout.productId}
      parent={board}
      badge={badge}
      summary={`${rollout.kind === "ROLLBACK" ? "Goes back to" : "Ships"} ${targetName(rollout.target)}`}
      actions={actions}
      asked={[answer]}
    >
      <Standing rollout={rollout} />
      <Split aside={aside}>
        {rollout.gates?.length !== 0 && (
          <Panel title="Gates">
            <Loaded part={part(answer, "rollout", "gates")}>
              {(gates) => <Gates gates={gates} rollout={rollout} />}
            </Loaded>
          </Panel>
        )}
        <Panel title="Waves">
          <Loaded part={part(answer, "rollout", "ladder")}>
            {(waves) => <Ladder waves={waves} state={rollout.state} />}
          </Loaded>
        </Panel>
        <Panel title="Guards" padded={!rollout.guards}>
          <Loaded part={part(answer, "rollout", "guards")} missing={<Json value={rollout.guardsJson} />}>
            {(guards) => <Guards of={guards} waves={rollout.waves ?? []} />}
          </Loaded>
        </Panel>
        <Changes id={rollout.id} ended={rollout.startedAt !== null && rollout.completedAt !== null} />
        <History part={part(answer, "rollout", "history")} />
      </Split>
    </Page>
  );
}

function Standing({ rollout }: { rollout: Rollout }) {
  const { halt, waitingFor: wait } = rollout;
  if (!halt && !wait) return null;
  const deadline = (wait?.reason === "INSTANCES" || wait?.reason === "GUARDS") && wait.until;
  return (
    <Notice
      tone={rollout.trouble ? "bad" : rollout.startedAt ? toneOf(rollout.state) : "waiting"}
      title={rollout.trouble || wait ? <Situation rollout={rollout} /> : words(rollout.state)}
    >
      {halt && (
        <>
          It stopped by itself on <When at={halt.at} />.{" "}
          {wait?.reason === "DECISION" && "Resume it, roll it back or abort it."}
          {!rollout.trouble?.includes(halt.message) && straight(`The cause: ${halt.message}. `)}
        </>
      )}
      {rollout.trouble && wait?.reason === "REVERT" && `${wait.message}.`}
      {deadline && (
        <>
          It halts in <Countdown to={deadline} /> unless there is progress.
        </>
      )}
      {wait?.blockedBy && (
        <Ref kind="rollout" id={wait.blockedBy.id}>
          See the rollout that is in the way
        </Ref>
      )}
    </Notice>
  );
}

function PlanFacts({ rollout }: { rollout: Rollout }) {
  const release = (target: Rollout["target"]) =>
    target?.releaseId ? (
      <Copyable text={target.releaseId} shown={shortId(target.releaseId)} />
    ) : (
      <Ref kind="release" id={target?.assetReleaseId} />
    );
  const changes = rollout.origin?.proposals?.nodes;
  return (
    <Facts
      of={{
        Product: (
          <Link to="/rollouts" search={{ product: rollout.productId }}>
            {rollout.productId}
          </Link>
        ),
        Ships: release(rollout.target),
        Previous: rollout.previousTarget && release(rollout.previousTarget),
        Undoes: rollout.undoesId && <Ref kind="rollout" id={rollout.undoesId} />,
        "Undone by": rollout.undoneBy && <Ref kind="rollout" id={rollout.undoneBy.id} />,
        Change: changes?.length ? <ProposalChips of={changes} /> : null,
        "Planned by": rollout.requestedBy,
        "Approved by": rollout.approvedBy,
        Started: rollout.startedAt && <When at={rollout.startedAt} />,
        Ended: rollout.completedAt && <When at={rollout.completedAt} />,
        Deadline:
          rollout.progressDeadlineSeconds && `${duration(rollout.progressDeadlineSeconds * second)} without progress`,
        Id: <Copyable text={rollout.id} shown={shortId(rollout.id)} />,
      }}
    />
  );
}
