import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { byId, PagedTable } from "../ui/table";
import { PipelinePage, pipelineColumns } from "./pipeline";
import { section } from "./section";

const Query = graphql(
  `query PipelineRuns($filter: PipelineRunFilter, $after: String) {
    pipelineRuns(filter: $filter, first: 50, after: $after) { ...PipelinePage }
  }`,
  [PipelinePage],
);

const states = [
  "QUEUED",
  "RUNNING",
  "SUCCEEDED",
  "PARTIALLY_SUCCEEDED",
  "FAILED",
  "TIMED_OUT",
  "ACTION_REQUIRED",
  "CANCELLED",
  "SKIPPED",
] as const;

export default function PipelinesPage() {
  const { params, during } = useAddress();
  const filter = { states: membersIn(params.state, states), commit: params.commit, pullRequest: params.pull, during };
  const answer = useRead(Query, { filter, after: params.after });
  const empty = (
    <NoRows noun="pipeline runs" period="pipelineRunYears">
      They arrive once GitHub or Azure DevOps sends to a webhook endpoint.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="state" label="State" of={states} />
        <During />
        <Match name="commit" label="Commit" />
        <Match name="pull" label="Pull request" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "pipelineRuns")} columns={pipelineColumns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
