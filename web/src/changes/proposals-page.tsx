import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { byId, PagedTable } from "../ui/table";
import { ProposalPage, proposalColumns } from "./proposal";
import { section } from "./section";

const Query = graphql(
  `query Proposals($filter: ProposalFilter, $after: String) {
    proposals(filter: $filter, first: 50, after: $after) { ...ProposalPage }
  }`,
  [ProposalPage],
);

const states = ["DRAFT", "OPEN", "APPROVED", "CHANGES_REQUESTED", "MERGED", "CLOSED"] as const;
const checks = ["PASSING", "FAILING", "PENDING", "MISSING"] as const;

export default function ProposalsPage() {
  const { params, during } = useAddress();
  const { repository, branch, commit, after } = params;
  const filter = {
    states: membersIn(params.state, states),
    checks: membersIn(params.checks, checks),
    repository,
    branch,
    commit,
    during,
  };
  const answer = useRead(Query, { filter, after });
  const empty = (
    <NoRows noun="proposals" period="proposalYears">
      An agent records one with <code>proposalCreate</code>, and webhooks keep it up to date.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="state" label="State" of={states} />
        <Choices name="checks" label="Checks" of={checks} />
        <During />
        <Match name="repository" label="Repository" />
        <Match name="branch" label="Branch" />
        <Match name="commit" label="Commit" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "proposals")} columns={proposalColumns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
