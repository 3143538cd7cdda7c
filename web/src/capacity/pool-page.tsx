import { Link, useParams } from "@tanstack/react-router";
import { Available, graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { number, words } from "../format";
import { RolloutChip, RolloutChips } from "../rollouts/rollout";
import { SandboxPage, sandboxColumns } from "../tools/sandbox";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Empty, Panel } from "../ui/panel";
import { State } from "../ui/state";
import { byId, type Column, PagedTable, without } from "../ui/table";
import { Facts, Meter } from "../ui/text";
import { LeaseRow, leaseColumns, QueuePage, size } from "./lease";
import { poolCommands, WorkerPoolRow } from "./pool";
import { Queue } from "./queue";
import { pools } from "./section";

const Query = graphql(
  `query WorkerPool($id: ID!, $held: String, $queue: String, $sandboxes: String, $history: String) {
    workerPool(id: $id) {
      ...WorkerPoolRow
      load { leases cpu memoryGb cpuCapacity memoryGbCapacity }
      projects { project { id } leases waiting }
      sandboxProjects { project { id } calls }
      availableActions { ...Available }
      leases(filter: { states: [GRANTED] }, first: 20, after: $held) {
        nodes { ...LeaseRow run { id rollouts(first: 3) { nodes { ...RolloutChip } } } }
        pageInfo { ...More }
      }
      queue(first: 20, after: $queue) { ...QueuePage }
      sandboxLeases(filter: { open: true }, first: 20, after: $sandboxes) { ...SandboxPage }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [WorkerPoolRow, Available, LeaseRow, RolloutChip, More, QueuePage, SandboxPage, HistoryPage],
);
type Pool = NonNullable<ResultOf<typeof Query>["workerPool"]>;

const heldColumns: Column<NonNullable<Pool["leases"]>["nodes"][number]>[] = [
  ...without(leaseColumns, "State", "Pool", "Granted"),
  { header: "Run's rollouts", cell: ({ run }) => <RolloutChips of={run?.rollouts?.nodes} /> },
];

export default function PoolPage() {
  const { id } = useParams({ from: "/capacity/pools/$id" });
  const { held, queue, sandboxes, history } = useAddress().params;
  const answer = useRead(Query, { id, held, queue, sandboxes, history });
  const pool = answer.data?.workerPool;
  if (!pool) return <Absent noun="Worker pool" parent={pools} part={part(answer, "workerPool")} asked={[answer]} />;

  const actions = (
    <Actions
      available={pool.availableActions}
      commands={poolCommands(pool)}
      subject={pool.id}
      review={<Impact pool={pool} />}
    />
  );
  const aside = (
    <>
      <Panel title="Pool" padded>
        <PoolFacts pool={pool} />
      </Panel>
      <History part={part(answer, "workerPool", "history")} />
    </>
  );
  const everyLease = (
    <Link to="/capacity/leases" search={{ pool: pool.id }}>
      All its leases
    </Link>
  );
  return (
    <Page title={pool.id} parent={pools} badge={<State of={pool.state} pill />} actions={actions} asked={[answer]}>
      <Split aside={aside}>
        <Panel title="What a drain would hit" padded>
          <Impact pool={pool} />
        </Panel>
        <Panel title="Leases held" tools={everyLease}>
          <PagedTable
            part={part(answer, "workerPool", "leases")}
            cursor="held"
            columns={heldColumns}
            keyOf={byId}
            empty={<Empty title="Nothing runs here now" />}
          />
        </Panel>
        <Queue part={part(answer, "workerPool", "queue")} />
        <Panel title="Open sandboxes">
          <PagedTable
            part={part(answer, "workerPool", "sandboxLeases")}
            cursor="sandboxes"
            columns={without(sandboxColumns, "Pool", "Opened")}
            keyOf={byId}
            empty={<Empty title="No sandbox is open here" />}
          />
        </Panel>
      </Split>
    </Page>
  );
}

function Impact({ pool }: { pool: Pool }) {
  const { projects, sandboxProjects } = pool;
  const names = [...new Set([...(projects ?? []), ...(sandboxProjects ?? [])].map(({ project }) => project?.id))];
  const unknown = projects && sandboxProjects ? [] : ["others that are unknown"];
  return (
    <Facts
      across
      of={{
        "Leases held": pool.load?.leases ?? "Unknown",
        Waiting: pool.queueLength ?? "Unknown",
        "Open sandboxes": sandboxProjects?.reduce((sum, { calls }) => sum + calls, 0) ?? "Unknown",
        Projects: [...names.sort(), ...unknown].join(", ") || "None",
      }}
    />
  );
}

function PoolFacts({ pool }: { pool: Pool }) {
  const { load, nodeCpu, nodeMemoryGb } = pool;
  const used = (amount: string, capacity: string | null) =>
    capacity === null ? (
      number(amount)
    ) : (
      <Meter share={Number(amount) / Number(capacity) || 0}>{`${number(amount)} of ${number(capacity)}`}</Meter>
    );
  return (
    <Facts
      of={{
        CPU: load && used(load.cpu, load.cpuCapacity),
        "Memory, GB": load && used(load.memoryGb, load.memoryGbCapacity),
        Nodes: `${pool.currentSize}, within ${pool.minSize}–${pool.maxSize}`,
        "Nodes needed": pool.desiredSize,
        "Machine type": pool.nodeProfile,
        "Each node": nodeCpu && nodeMemoryGb && size({ cpu: nodeCpu, memoryGb: nodeMemoryGb }),
        Kind: words(pool.kind),
        Region: pool.region,
        Boundary: pool.securityBoundary,
      }}
    />
  );
}
