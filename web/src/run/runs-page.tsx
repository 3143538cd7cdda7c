import { graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { shortId } from "../format";
import { RolloutChip, RolloutChips } from "../rollouts/rollout";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { State } from "../ui/state";
import { byId, type Column, PagedTable } from "../ui/table";
import { Nothing, Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { Cost, RunRow, RunState, runStates, section } from "./run";

const Query = graphql(
  `query Runs($filter: RunFilter, $after: String) {
    runs(filter: $filter, first: 50, after: $after) {
      nodes {
        ...RunRow
        proposals(first: 1) { nodes { id title state } }
        rollouts(first: 2) { nodes { ...RolloutChip } }
      }
      pageInfo { ...More }
    }
  }`,
  [RunRow, RolloutChip, More],
);
type Run = NonNullable<ResultOf<typeof Query>["runs"]>["nodes"][number];

const columns: Column<Run>[] = [
  {
    header: "Run",
    kind: "prose",
    cell: ({ id, title, proposals }) => {
      const name = title ?? proposals?.nodes[0]?.title;
      return (
        <Stacked below={name && <code>{shortId(id)}</code>}>
          <Ref kind="run" id={id}>
            {name}
          </Ref>
        </Stacked>
      );
    },
  },
  { header: "State", cell: ({ state }) => <RunState of={state} /> },
  {
    header: "Project",
    cell: ({ project, agentRelease }) => (
      <Stacked below={agentRelease?.id}>
        <Ref kind="project" id={project?.id} />
      </Stacked>
    ),
  },
  {
    header: "Change",
    cell: ({ proposals }) => (proposals?.nodes[0] ? <State of={proposals.nodes[0].state} /> : <Nothing />),
  },
  { header: "Rollout", cell: ({ rollouts }) => <RolloutChips of={rollouts?.nodes} /> },
  {
    header: "Cost",
    kind: "figure",
    cell: ({ cost }) => <Cost usd={cost?.totalUsd} unpriced={cost?.unpricedSeconds} />,
  },
  { header: "Began", kind: "figure", cell: ({ startedAt }) => <Ago at={startedAt} /> },
];

export default function RunsPage() {
  const { params, during } = useAddress();
  const { project, release, id, after } = params;
  const filter = {
    states: membersIn(params.state, runStates),
    projectId: project,
    agentReleaseId: release,
    idMatch: id,
    during,
  };
  const answer = useRead(Query, { filter, after });
  const empty = (
    <NoRows noun="runs">
      Start one with <code>rungraph run</code>. A run is also listed once any service hears of it.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="state" label="State" of={runStates} />
        <During />
        <Match name="project" label="Project" />
        <Match name="release" label="Agent release" />
        <Match name="id" label="Part of an id" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "runs")} columns={columns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
