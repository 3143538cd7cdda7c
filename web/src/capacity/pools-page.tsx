import { graphql, More } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { words } from "../format";
import { RoleAction } from "../ui/actions";
import { useAddress } from "../ui/address";
import { Page } from "../ui/page";
import { Empty } from "../ui/panel";
import { Ref } from "../ui/refs";
import { State } from "../ui/state";
import { byId, type Column, PagedTable } from "../ui/table";
import { Meter, Nothing, Stacked } from "../ui/text";
import { QueuePage } from "./lease";
import { savePool, type WorkerPool, WorkerPoolRow } from "./pool";
import { Queue } from "./queue";
import { section } from "./section";

const Query = graphql(
  `query WorkerPools($after: String, $queue: String) {
    workerPools(first: 50, after: $after) { nodes { ...WorkerPoolRow } pageInfo { ...More } }
    leaseQueue(first: 20, after: $queue) { ...QueuePage }
  }`,
  [WorkerPoolRow, QueuePage, More],
);

const columns: Column<WorkerPool>[] = [
  {
    header: "Pool",
    cell: (pool) => (
      <Stacked below={`${words(pool.kind)} · ${pool.nodeProfile}`}>
        <Ref kind="workerPool" id={pool.id} />
      </Stacked>
    ),
  },
  { header: "State", cell: (pool) => <State of={pool.state} /> },
  { header: "Region", cell: (pool) => pool.region },
  { header: "Leased", cell: (pool) => <Meter share={Number(pool.utilization)} /> },
  { header: "Nodes", kind: "figure", cell: (pool) => pool.currentSize },
  { header: "Needs", kind: "figure", cell: (pool) => pool.desiredSize ?? <Nothing /> },
  { header: "Range", kind: "figure", cell: (pool) => `${pool.minSize}–${pool.maxSize}` },
  { header: "Waiting", kind: "figure", cell: (pool) => pool.queueLength || <Nothing /> },
];

export default function PoolsPage() {
  const { after, queue } = useAddress().params;
  const answer = useRead(Query, { after, queue });
  const empty = (
    <Empty icon="capacity" title="No worker pools">
      Add one, and agents can lease its CPU and memory.
    </Empty>
  );
  return (
    <Page {...section} actions={<RoleAction needs="ADMIN" command={savePool()} />} asked={[answer]}>
      <div className="panel">
        <PagedTable part={part(answer, "workerPools")} columns={columns} keyOf={byId} empty={empty} />
      </div>
      <Queue part={part(answer, "leaseQueue")} />
    </Page>
  );
}
