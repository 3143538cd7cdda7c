import { graphql, More, type ResultOf } from "../api/graphql";
import { mapPart, part } from "../api/part";
import { useRead } from "../api/read";
import { leaseStates } from "../capacity/lease";
import { RolloutChip, RolloutChips } from "../rollouts/rollout";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { State } from "../ui/state";
import { byId, type Column, PagedTable } from "../ui/table";
import { Nothing } from "../ui/text";
import { Ago } from "../ui/time";

// No service owns runs, so they are listed by the leases that they took.
const Query = graphql(
  `query Runs($filter: LeaseFilter, $after: String) {
    leases(filter: $filter, first: 50, after: $after) {
      nodes {
        id state holderKind grantedAt requestedAt
        project { id }
        run {
          id
          proposals(first: 1) { nodes { id title branch state } }
          rollouts(first: 2) { nodes { ...RolloutChip } }
        }
      }
      pageInfo { ...More }
    }
  }`,
  [RolloutChip, More],
);
type Lease = NonNullable<ResultOf<typeof Query>["leases"]>["nodes"][number];

/** One lease for each run: its own latest, or else one that it took for a sandbox or a pipeline. */
function oneForEachRun(leases: readonly Lease[]): Lease[] {
  const runs = new Map<string, Lease>();
  for (const lease of leases) {
    if (lease.run && runs.get(lease.run.id)?.holderKind !== "RUN") runs.set(lease.run.id, lease);
  }
  return [...runs.values()];
}

const columns: Column<Lease>[] = [
  { header: "Run", cell: ({ run }) => <Ref kind="run" id={run?.id} /> },
  { header: "Project", cell: ({ project }) => <Ref kind="project" id={project?.id} /> },
  { header: "Lease", cell: ({ state }) => <State of={state} /> },
  {
    header: "Change",
    kind: "prose",
    cell: ({ run }) => {
      const proposal = run?.proposals?.nodes[0];
      if (!proposal) return <Nothing />;
      return (
        <div className="wrap">
          <Ref kind="run" id={run.id}>
            {proposal.title ?? proposal.branch}
          </Ref>
          <State of={proposal.state} />
        </div>
      );
    },
  },
  { header: "Rollout", cell: ({ run }) => <RolloutChips of={run?.rollouts?.nodes} /> },
  { header: "Began", kind: "figure", cell: ({ grantedAt, requestedAt }) => <Ago at={grantedAt ?? requestedAt} /> },
];

export default function RunsPage() {
  const { params, during } = useAddress();
  const filter = { states: membersIn(params.lease, leaseStates), projectId: params.project, during };
  const answer = useRead(Query, { filter, after: params.after });
  const runs = mapPart(part(answer, "leases"), (page) => ({ ...page, nodes: oneForEachRun(page.nodes) }));
  const empty = (
    <NoRows noun="runs" period="leaseDays">
      A run is listed once it asks for a lease, and for as long as its leases are there.
    </NoRows>
  );
  return (
    <Page title="Runs" summary="Each piece of agent work, from its lease to its rollout." asked={[answer]}>
      <Filters>
        <Choices name="lease" label="Lease" of={leaseStates} />
        <During />
        <Match name="project" label="Project" />
      </Filters>
      <div className="panel">
        <PagedTable part={runs} columns={columns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
