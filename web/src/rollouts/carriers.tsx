import { graphql, type Schema } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { useAddress } from "../ui/address";
import { Empty, Panel } from "../ui/panel";
import { byId, PagedTable, without } from "../ui/table";
import { RolloutPage, rolloutColumns } from "./rollout";

const Query = graphql(
  `query Carriers($filter: RolloutFilter, $after: String) {
    rollouts(filter: $filter, first: 10, after: $after) { ...RolloutPage }
  }`,
  [RolloutPage],
);

/** Every rollout with a change that a tool version or an agent release helped to make. */
export function Carriers(filter: Pick<Schema<"RolloutFilter">, "madeWithTool" | "madeByRelease">) {
  const answer = useRead(Query, { filter, after: useAddress().params.carriers });
  return (
    <Panel title="Rollouts that carry its work">
      <PagedTable
        part={part(answer, "rollouts")}
        cursor="carriers"
        columns={without(rolloutColumns, "Planned by", "Took")}
        keyOf={byId}
        empty={<Empty title="No rollout carries a change that it helped to make" />}
      />
    </Panel>
  );
}
