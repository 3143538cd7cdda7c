import { graphql, More } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { price, words } from "../format";
import { RoleAction } from "../ui/actions";
import { membersIn, useAddress } from "../ui/address";
import { Choices, Filters, Match } from "../ui/filters";
import { Page } from "../ui/page";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { State, Tag } from "../ui/state";
import { byId, type Column, PagedTable } from "../ui/table";
import { Meter, Nothing, Stacked } from "../ui/text";
import { type ComputePool, ComputePoolRow, savePool, telemetry } from "./pool";
import { section } from "./section";

const Query = graphql(
  `query ComputePools($filter: ComputePoolFilter, $after: String) {
    computePools(filter: $filter, first: 50, after: $after) { nodes { ...ComputePoolRow } pageInfo { ...More } }
  }`,
  [ComputePoolRow, More],
);

const states = ["READY", "COLD", "DRAINING", "OFFLINE", "RETIRED"] as const;

const columns: Column<ComputePool>[] = [
  {
    header: "Pool",
    cell: (pool) => (
      <Stacked below={`${words(pool.kind)} · ${pool.region}`}>
        <Ref kind="computePool" id={pool.id} />
      </Stacked>
    ),
  },
  {
    header: "State",
    cell: (pool) => (
      <Stacked below={pool.telemetryStale && "Stale telemetry"}>
        <State of={pool.state} />
      </Stacked>
    ),
  },
  {
    header: "GPUs",
    cell: (pool) => (
      <Stacked below={`${pool.vramUsedGb ?? "?"} of ${pool.vramGb} GB`}>{`${pool.gpuCount} × ${pool.gpuType}`}</Stacked>
    ),
  },
  { header: "Load", cell: (pool) => <Meter share={Number(pool.utilization)} /> },
  {
    header: "Cached models",
    kind: "prose",
    cell: ({ cachedModels }) =>
      cachedModels?.length ? (
        <div className="wrap">
          {cachedModels.map(({ model }) => (
            <Tag key={model}>{model}</Tag>
          ))}
        </div>
      ) : (
        <Nothing />
      ),
  },
  { header: "Queue", kind: "figure", cell: (pool) => pool.queueDepth || <Nothing /> },
  { header: "Price", kind: "figure", cell: (pool) => price(pool.pricePerHourUsd) },
];

export default function PoolsPage() {
  const { state, region, gpu, after } = useAddress().params;
  const answer = useRead(
    Query,
    { filter: { states: membersIn(state, states), region, gpuType: gpu }, after },
    telemetry,
  );
  const empty = <NoRows noun="GPU pools">Add one, and models can be placed on it.</NoRows>;
  return (
    <Page {...section} actions={<RoleAction needs="ADMIN" command={savePool()} />} asked={[answer]}>
      <Filters>
        <Choices name="state" label="State" of={states} />
        <Match name="region" label="Region" />
        <Match name="gpu" label="GPU type" />
      </Filters>
      <div className="panel">
        <PagedTable part={part(answer, "computePools")} columns={columns} keyOf={byId} empty={empty} />
      </div>
    </Page>
  );
}
