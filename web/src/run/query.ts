import { graphql, More, type ResultOf } from "../api/graphql";
import { LeaseDetail } from "../capacity/lease";
import { PipelineDetail } from "../changes/pipeline";
import { ProposalDetail } from "../changes/proposal";
import { PlacementDetail } from "../compute/placement";
import { RolloutStanding } from "../rollouts/commands";
import { CallDetail } from "../tools/call";

/** All five services' knowledge of one run, in one request. */
export const RunQuery = graphql(
  `query Run($id: ID!, $calls: Int!) {
    run(id: $id) {
      id
      capacityUsage { cpuMinutes }
      leases(first: 100) { nodes { ...LeaseDetail } pageInfo { ...More } }
      placements(first: 50) { nodes { ...PlacementDetail } pageInfo { ...More } }
      invocations(first: $calls) { nodes { ...CallDetail } pageInfo { ...More } }
      proposals(first: 20) {
        nodes { ...ProposalDetail pipelineRuns(first: 50) { nodes { ...PipelineDetail } pageInfo { ...More } } }
        pageInfo { ...More }
      }
      rollouts(first: 20) { nodes { ...RolloutStanding } pageInfo { ...More } }
    }
  }`,
  [LeaseDetail, PlacementDetail, CallDetail, ProposalDetail, PipelineDetail, RolloutStanding, More],
);

export type Run = NonNullable<ResultOf<typeof RunQuery>["run"]>;

/** The lists that make up a run, one for each service. */
export type RunList = "leases" | "placements" | "invocations" | "proposals" | "rollouts";

export type Item<List extends RunList> = NonNullable<Run[List]>["nodes"][number];
