import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { byId, PagedTable } from "../ui/table";
import { LeasePage, leaseColumns, leaseStates } from "./lease";
import { section } from "./section";

const Query = graphql(
  `query Leases($filter: LeaseFilter, $after: String) {
    leases(filter: $filter, first: 50, after: $after) { ...LeasePage }
  }`,
  [LeasePage],
);

export default function LeasesPage() {
  const { params, during } = useAddress();
  const { project, pool, holder, run, after } = params;
  const states = membersIn(params.state, leaseStates);
  const answer = useRead(Query, {
    filter: { states, during, projectId: project, poolId: pool, holderId: holder, runId: run },
    after,
  });
  const empty = (
    <NoRows noun="leases" period="leaseDays">
      An agent asks for one with <code>leaseRequest</code>.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="state" label="State" of={leaseStates} />
        <During />
        <Match name="project" label="Project" />
        <Match name="pool" label="Pool" />
        <Match name="holder" label="Holder" />
        <Match name="run" label="Run id" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "leases")} columns={leaseColumns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
