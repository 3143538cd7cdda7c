import { type FragmentOf, graphql, More } from "../api/graphql";
import { duration, number, price, second, sentence, words } from "../format";
import { Empty } from "../ui/panel";
import { Ref } from "../ui/refs";
import { State, Status } from "../ui/state";
import { type Column, Table } from "../ui/table";
import { Copyable, Facts, Json, Nothing, Stacked } from "../ui/text";
import { Ago, When } from "../ui/time";

export const PlacementRow = graphql(`
  fragment PlacementRow on Placement {
    id deploymentId outcome chosenPoolId decidedAt
    requirements { model vramGb }
    run { id }
  }
`);

export const PlacementPage = graphql(
  `fragment PlacementPage on PlacementConnection { nodes { ...PlacementRow } pageInfo { ...More } }`,
  [PlacementRow, More],
);

export const Candidate = graphql(`
  fragment Candidate on PlacementCandidate {
    poolId chosen warm pricePerHourUsd expectedWaitSeconds score evicts rejections { message }
  }
`);
type Candidate = FragmentOf<typeof Candidate>;

export const PlacementDetail = graphql(
  `fragment PlacementDetail on Placement {
    ...PlacementRow
    requirementsJson
    history(first: 1) { nodes { actor } }
    requirements { model vramGb regions gpuTypes minSecurityBoundary maxPricePerHourUsd }
    candidates { ...Candidate }
  }`,
  [PlacementRow, Candidate],
);

export const placementColumns: Column<FragmentOf<typeof PlacementRow>>[] = [
  {
    header: "Model",
    cell: ({ id, requirements, deploymentId }) => (
      <Stacked below={deploymentId}>
        <Ref kind="placement" id={id}>
          {requirements?.model}
        </Ref>
      </Stacked>
    ),
  },
  { header: "Outcome", cell: ({ outcome }) => <State of={outcome} /> },
  { header: "Pool", cell: ({ chosenPoolId }) => <Ref kind="computePool" id={chosenPoolId} /> },
  { header: "Run", cell: ({ id, run }) => <Ref kind="run" id={run?.id} focus={id} /> },
  { header: "Decided", kind: "figure", cell: ({ decidedAt }) => <Ago at={decidedAt} /> },
];

export function PlacementFacts({ placement }: { placement: FragmentOf<typeof PlacementDetail> }) {
  const needs = placement.requirements;
  return (
    <Facts
      of={{
        Model: needs && `${needs.model}, ${needs.vramGb} GB`,
        Regions: needs && (needs.regions.join(", ") || "Any"),
        "GPU types": needs && (needs.gpuTypes.join(", ") || "Any"),
        Boundary: needs?.minSecurityBoundary && `${words(needs.minSecurityBoundary)} or stronger`,
        "Highest price": needs?.maxPricePerHourUsd && price(needs.maxPricePerHourUsd),
        Requirements: !needs && <Json value={placement.requirementsJson} />,
        "Asked by": placement.history?.nodes[0]?.actor,
        Deployment: placement.deploymentId,
        Decided: <When at={placement.decidedAt} />,
        Id: <Copyable text={placement.id} />,
      }}
    />
  );
}

const candidateColumns: Column<Candidate>[] = [
  { header: "Pool", cell: ({ poolId }) => <Ref kind="computePool" id={poolId} /> },
  { header: "Verdict", cell: (candidate) => <Verdict {...candidate} /> },
  { header: "Why", kind: "prose", cell: (candidate) => <Why {...candidate} /> },
  {
    header: "Wait",
    kind: "figure",
    cell: ({ expectedWaitSeconds: wait }) => (wait === null ? <Nothing /> : duration(Number(wait) * second)),
  },
  { header: "Price", kind: "figure", cell: ({ pricePerHourUsd }) => price(pricePerHourUsd) },
  { header: "Score", kind: "figure", cell: ({ score }) => (score === null ? <Nothing /> : number(score)) },
];

/** Every pool that a decision looked at, best first. */
export function Candidates({ of }: { of: readonly Candidate[] }) {
  if (of.length === 0) return <Empty title="There was no pool to consider" />;
  return <Table rows={of} columns={candidateColumns} keyOf={({ poolId }) => poolId} />;
}

function Verdict({ chosen, rejections }: Candidate) {
  if (chosen) return <Status tone="good">Chosen</Status>;
  return rejections.length > 0 ? <Status tone="quiet">Ruled out</Status> : <Status tone="idle">Eligible</Status>;
}

function Why({ rejections, warm, evicts, chosen }: Candidate) {
  if (rejections.length > 0) return rejections.map(({ message }) => <p key={message}>{sentence(message)}</p>);
  if (warm) return "Has the model loaded";
  return evicts.length > 0
    ? `Cold start, ${chosen ? "evicting" : "which would have evicted"} ${evicts.join(", ")}`
    : "Cold start";
}
