import { type FragmentOf, graphql, More } from "../api/graphql";
import { LeaseDetail } from "../capacity/lease";
import { PipelineDetail } from "../changes/pipeline";
import { ProposalDetail } from "../changes/proposal";
import { PlacementDetail } from "../compute/placement";
import { RolloutStanding } from "../rollouts/commands";
import { CallDetail } from "../tools/call";

const Leases = graphql(
  `fragment RunLeases on Run {
    capacityUsage { cpuMinutes }
    leases(first: 100) { nodes { ...LeaseDetail } totalCount pageInfo { ...More } }
  }`,
  [LeaseDetail, More],
);

const Placements = graphql(
  `fragment RunPlacements on Run { placements(first: 50) { nodes { ...PlacementDetail } pageInfo { ...More } } }`,
  [PlacementDetail, More],
);

// Calls that wait for a person are on the timeline, however many have followed them.
const Calls = graphql(
  `fragment RunCalls on Run {
    callTotals { state effectiveClass calls }
    invocations(first: $calls) { nodes { ...CallDetail } pageInfo { ...More } }
    pressing: invocations(filter: { states: [AWAITING_APPROVAL, INDETERMINATE] }, first: 20) { nodes { ...CallDetail } }
  }`,
  [CallDetail, More],
);

const Proposals = graphql(
  `fragment RunProposals on Run {
    proposals(first: 20) {
      nodes {
        ...ProposalDetail
        pipelineRuns(first: 50) { nodes { ...PipelineDetail } pageInfo { ...More } }
        ... @defer { rollouts(first: 20) { nodes { id } } }
      }
      pageInfo { ...More }
    }
  }`,
  [ProposalDetail, PipelineDetail, More],
);

const Rollouts = graphql(
  `fragment RunRollouts on Run { rollouts(first: 20) { nodes { ...RolloutStanding } pageInfo { ...More } } }`,
  [RolloutStanding, More],
);

/** What five services know of one run. Each part is deferred, so a slow service holds up no other. */
export const RunQuery = graphql(
  `query Run($id: ID!, $calls: Int!) {
    run(id: $id) { id ...RunLeases @defer ...RunPlacements @defer ...RunCalls @defer ...RunProposals @defer ...RunRollouts @defer }
  }`,
  [Leases, Placements, Calls, Proposals, Rollouts],
);

export type Run = { id: string } & Partial<
  FragmentOf<typeof Leases> &
    FragmentOf<typeof Placements> &
    FragmentOf<typeof Calls> &
    FragmentOf<typeof Proposals> &
    FragmentOf<typeof Rollouts>
>;

/** The lists that make up a run, one for each service. */
export type RunList = "leases" | "placements" | "invocations" | "proposals" | "rollouts";

export type Item<List extends RunList> = NonNullable<Run[List]>["nodes"][number];
