import { useParams } from "@tanstack/react-router";
import { Available, graphql, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { duration, price, second, words } from "../format";
import { Actions, RowActions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { NoRows } from "../ui/retention";
import { Notice, State } from "../ui/state";
import { byId, PagedTable, Table, without } from "../ui/table";
import { Facts, Meter, Reference } from "../ui/text";
import { Ago } from "../ui/time";
import { PlacementPage, placementColumns } from "./placement";
import { ComputePoolRow, evictModel, poolCommands, telemetry, warmModel } from "./pool";
import { pools } from "./section";

const Query = graphql(
  `query ComputePool($id: ID!, $after: String, $history: String) {
    computePool(id: $id) {
      ...ComputePoolRow
      utilizationReportedAt
      availableActions { ...Available }
      placements(first: 10, after: $after) { ...PlacementPage }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [ComputePoolRow, Available, PlacementPage, HistoryPage],
);
type Pool = NonNullable<ResultOf<typeof Query>["computePool"]>;

export default function PoolPage() {
  const { id } = useParams({ from: "/compute/pools/$id" });
  const { after, history } = useAddress().params;
  const answer = useRead(Query, { id, after, history }, telemetry);
  const pool = answer.data?.computePool;
  if (!pool) return <Absent noun="GPU pool" parent={pools} part={part(answer, "computePool")} asked={[answer]} />;

  const available = pool.availableActions;
  const actions = <Actions available={available} commands={poolCommands(pool)} subject={pool.id} />;
  const aside = (
    <>
      <Panel title="Pool" padded>
        <PoolFacts pool={pool} />
      </Panel>
      <History part={part(answer, "computePool", "history")} />
    </>
  );
  return (
    <Page title={pool.id} parent={pools} badge={<State of={pool.state} pill />} actions={actions} asked={[answer]}>
      {pool.telemetryStale && (
        <Notice tone="warning" title="Its telemetry is stale">
          It last reported <Ago at={pool.utilizationReportedAt} />, and takes no placements until it does again.
        </Notice>
      )}
      <Split aside={aside}>
        <Panel
          title="Cached models"
          note="The last is evicted first"
          tools={<RowActions available={available} commands={[warmModel(pool.id)]} subject={`on ${pool.id}`} />}
        >
          <Loaded part={part(answer, "computePool", "cachedModels")}>
            {(models) => <Models pool={pool} models={models} />}
          </Loaded>
        </Panel>
        <Panel title="Placements">
          <PagedTable
            part={part(answer, "computePool", "placements")}
            columns={without(placementColumns, "Pool")}
            keyOf={byId}
            empty={<NoRows noun="placements" period="placementDays" />}
          />
        </Panel>
      </Split>
    </Page>
  );
}

function Models({ pool, models }: { pool: Pool; models: NonNullable<Pool["cachedModels"]> }) {
  if (models.length === 0) return <Empty title="No model is loaded">The next placement here is a cold start.</Empty>;
  return (
    <Table
      rows={models.toSorted((a, b) => Date.parse(b.lastUsedAt) - Date.parse(a.lastUsedAt))}
      keyOf={({ model }) => model}
      columns={[
        { header: "Model", cell: ({ model }) => model },
        {
          header: "VRAM",
          cell: ({ vramGb }) => <Meter tone="busy" share={vramGb / pool.vramGb}>{`${vramGb} GB`}</Meter>,
        },
        { header: "Loaded", kind: "figure", cell: ({ loadedAt }) => <Ago at={loadedAt} /> },
        { header: "Last used", kind: "figure", cell: ({ lastUsedAt }) => <Ago at={lastUsedAt} /> },
        {
          header: "Actions",
          kind: "actions",
          cell: ({ model }) => (
            <RowActions available={pool.availableActions} commands={[evictModel(pool.id, model)]} subject={model} />
          ),
        },
      ]}
    />
  );
}

function PoolFacts({ pool }: { pool: Pool }) {
  const { vramUsedGb, vramGb } = pool;
  return (
    <Facts
      of={{
        Load: <Meter share={Number(pool.utilization)} />,
        VRAM: <Meter tone="busy" share={(vramUsedGb ?? 0) / vramGb}>{`${vramUsedGb ?? "?"} of ${vramGb} GB`}</Meter>,
        Queue: pool.queueDepth,
        Reported: <Ago at={pool.utilizationReportedAt} />,
        Price: price(pool.pricePerHourUsd),
        GPUs: `${pool.gpuCount} × ${pool.gpuType}`,
        Host: `${pool.cpuCores} CPU · ${pool.ramGb} GB`,
        "Cold start": duration(pool.coldStartSeconds * second),
        Kind: words(pool.kind),
        Region: pool.region,
        Boundary: words(pool.securityBoundary),
        Endpoint: <Reference to={pool.endpointRef} />,
      }}
    />
  );
}
