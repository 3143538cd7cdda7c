import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { membersIn, useAddress } from "../ui/address";
import { Choices, During, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { NoRows } from "../ui/retention";
import { byId, PagedTable } from "../ui/table";
import { PlacementPage, placementColumns } from "./placement";
import { section } from "./section";

const Query = graphql(
  `query Placements($filter: PlacementFilter, $after: String) {
    placements(filter: $filter, first: 50, after: $after) { ...PlacementPage }
  }`,
  [PlacementPage],
);

const outcomes = ["PLACED_WARM", "PLACED_COLD", "NO_CAPACITY", "NO_ELIGIBLE_POOL"] as const;

export default function PlacementsPage() {
  const { params, during } = useAddress();
  const filter = { outcomes: membersIn(params.outcome, outcomes), deploymentId: params.deployment, during };
  const answer = useRead(Query, { filter, after: params.after });
  const empty = (
    <NoRows noun="placements" period="placementDays">
      An agent asks for one with <code>placementDecide</code>.
    </NoRows>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <Choices name="outcome" label="Outcome" of={outcomes} />
        <During />
        <Match name="deployment" label="Deployment" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "placements")} columns={placementColumns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
