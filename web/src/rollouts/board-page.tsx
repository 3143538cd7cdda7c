import { Link } from "@tanstack/react-router";
import { graphql, More } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { useStream } from "../api/stream";
import { RowActions } from "../ui/actions";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { Empty, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { State } from "../ui/state";
import { byId, Paged, PagedTable } from "../ui/table";
import { Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { RolloutStanding, rolloutActions, type Standing } from "./commands";
import { ProductGates } from "./gates";
import { Live, Situation } from "./live";
import { finished, RolloutPage, rolloutColumns, targetName, WaveSteps } from "./rollout";

const Query = graphql(
  `query RolloutBoard($more: String, $queued: String, $past: RolloutFilter, $after: String) {
    waiting: rollouts(filter: { states: [AWAITING_APPROVAL, APPROVED] }, first: 24, after: $queued) { nodes { ...RolloutStanding } pageInfo { ...More } }
    open: rollouts(filter: { states: [RUNNING, PAUSED, HALTED, ROLLING_BACK] }, first: 60, after: $more) { nodes { ...RolloutStanding } pageInfo { ...More } }
    past: rollouts(filter: $past, first: 20, after: $after) { ...RolloutPage }
  }`,
  [RolloutStanding, RolloutPage, More],
);

// The snapshots at the start cover whatever a lost connection missed.
const Changes = graphql(`
  subscription RolloutBoardChanges { rolloutChanged(includeUnfinished: true) { event { kind } } }
`);

const urgency = ["HALTED", "ROLLING_BACK", "RUNNING", "PAUSED", "AWAITING_APPROVAL", "APPROVED"];

export default function BoardPage() {
  const { params, during } = useAddress();
  const { product: productId, more, queued, after } = params;
  const ends = membersIn(params.state, finished);
  const answer = useRead(Query, {
    queued,
    past: { productId, during, states: ends.length > 0 ? ends : [...finished, "UNKNOWN"] },
    more,
    after,
  });
  const stream = useStream(
    Changes,
    () => ({}),
    ({ rolloutChanged }) => rolloutChanged?.event?.kind !== "GUARD_READ" && answer.refresh(),
  );

  const plan = (
    <Link className="button primary" to="/rollouts/new">
      Plan a rollout
    </Link>
  );
  const idle = (
    <Empty icon="rollout" title="Nothing is under way">
      A rollout appears here as soon as it starts.
    </Empty>
  );
  const filters = (
    <Filters>
      <Match name="product" label="Product" />
      <Choices name="state" label="Outcome" of={finished} />
      <During />
    </Filters>
  );
  return (
    <Page
      title="Rollouts"
      summary="Ship in waves, and stop when it hurts."
      badge={<Live state={stream} />}
      actions={plan}
      asked={[answer]}
    >
      <section className="board" aria-label="Under way">
        <Paged part={part(answer, "open")} cursor="more" empty={idle}>
          {cards}
        </Paged>
      </section>
      <section className="board" aria-label="Not started">
        <Paged part={part(answer, "waiting")} cursor="queued" empty={null}>
          {cards}
        </Paged>
      </section>
      <Panel title="Finished" tools={filters}>
        <PagedTable
          part={part(answer, "past")}
          columns={rolloutColumns}
          keyOf={byId}
          empty={<NoRows noun="finished rollouts" />}
        />
      </Panel>
      <ProductGates />
    </Page>
  );
}

function cards(rollouts: readonly Standing[]) {
  const rank = ({ state, trouble }: Standing) => (trouble ? -1 : urgency.indexOf(state));
  return rollouts.toSorted((a, b) => rank(a) - rank(b)).map((rollout) => <Card key={rollout.id} rollout={rollout} />);
}

function Card({ rollout }: { rollout: Standing }) {
  const { id, productId, state, startedAt, plannedAt } = rollout;
  return (
    <article className="panel card" aria-label={productId} data-halted={rollout.trouble !== null}>
      <div className="between">
        <Stacked below={targetName(rollout.target)}>
          <h2>
            <Ref kind="rollout" id={id}>
              {productId}
            </Ref>
          </h2>
        </Stacked>
        <State of={state} pill />
      </div>
      <WaveSteps of={rollout} />
      <p>
        <Situation rollout={rollout} />
      </p>
      <div className="between">
        <small>
          {startedAt ? "Started" : "Planned"} <Ago at={startedAt ?? plannedAt} />
        </small>
        <RowActions {...rolloutActions(rollout, "next")} />
      </div>
    </article>
  );
}
