import type { FragmentOf } from "../api/graphql";
import type { Part } from "../api/part";
import { Empty, Panel } from "../ui/panel";
import { PagedTable } from "../ui/table";
import { type QueuePage, queueColumns, queueKey } from "./lease";

/** The leases that wait, each with the limit that holds it. Its cursor in the address is `queue`. */
export function Queue({ part }: { part: Part<FragmentOf<typeof QueuePage>> }) {
  const empty = <Empty icon="good" title="Nothing is waiting" />;
  return (
    <Panel title="Queue" note="Oldest first">
      <PagedTable part={part} cursor="queue" columns={queueColumns} keyOf={queueKey} empty={empty} />
    </Panel>
  );
}
