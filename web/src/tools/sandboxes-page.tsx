import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { byId, PagedTable } from "../ui/table";
import { SandboxPage, sandboxColumns } from "./sandbox";
import { section } from "./section";

const Query = graphql(
  `query Sandboxes($filter: SandboxLeaseFilter, $after: String) {
    sandboxLeases(filter: $filter, first: 50, after: $after) { ...SandboxPage }
  }`,
  [SandboxPage],
);

const conditions = ["OPEN", "LEFT_OPEN"] as const;

export default function SandboxesPage() {
  const { params, during } = useAddress();
  const only = membersIn(params.only, conditions);
  const filter = {
    open: only.includes("OPEN") || undefined,
    overdue: only.includes("LEFT_OPEN") || undefined,
    poolId: params.pool,
    during,
  };
  const answer = useRead(Query, { filter, after: params.after });
  const empty = (
    <NoRows noun="sandboxes" period="invocationYears">
      One opens when a call to a tool that needs it starts.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="only" label="Only" of={conditions} />
        <During />
        <Match name="pool" label="Pool" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "sandboxLeases")} columns={sandboxColumns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
