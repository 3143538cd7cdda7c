import { Link, useParams } from "@tanstack/react-router";
import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { Absent, Page } from "../ui/page";
import { Panel } from "../ui/panel";
import { RunButton } from "../ui/refs";
import { KeptFor } from "../ui/retention";
import { State } from "../ui/state";
import { Json } from "../ui/text";
import { Candidates, PlacementDetail, PlacementFacts } from "./placement";
import { placements } from "./section";

const Query = graphql(`query Placement($id: ID!) { placement(id: $id) { ...PlacementDetail candidatesJson } }`, [
  PlacementDetail,
]);

export default function PlacementPage() {
  const answer = useRead(Query, useParams({ from: "/compute/placements/$id" }));
  const placement = answer.data?.placement;
  if (!placement) {
    return (
      <Absent noun="Placement" parent={placements} part={part(answer, "placement")} asked={[answer]}>
        <KeptFor period="placementDays" />
      </Absent>
    );
  }
  const { requirements: needs, candidates } = placement;
  const again = needs && {
    model: needs.model,
    vram: String(needs.vramGb),
    regions: needs.regions.join(","),
    gpus: needs.gpuTypes.join(","),
    boundary: needs.minSecurityBoundary ?? undefined,
    price: needs.maxPricePerHourUsd ?? undefined,
  };
  const actions = (
    <>
      {again && (
        <Link className="button" to="/compute/what-if" search={again}>
          Where would it go now?
        </Link>
      )}
      <RunButton run={placement.run} focus={placement.id} />
    </>
  );
  return (
    <Page
      title={needs?.model ?? placement.deploymentId}
      parent={placements}
      badge={<State of={placement.outcome} pill />}
      actions={actions}
      asked={[answer]}
    >
      <Panel title="Why it went where it did" note="The lowest score of wait and price wins" padded={!candidates}>
        {candidates ? <Candidates of={candidates} /> : <Json value={placement.candidatesJson} />}
      </Panel>
      <Panel title="What was asked for" padded>
        <PlacementFacts placement={placement} />
      </Panel>
    </Page>
  );
}
