import { graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { RowActions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { Page } from "../ui/page";
import { Empty, Panel } from "../ui/panel";
import { Paged } from "../ui/table";
import { Differences, HeldPage, heldActions } from "./held";
import { section } from "./section";

const Query = graphql(
  `query HeldTools($after: String) { heldMcpDefinitions(first: 10, after: $after) { ...HeldPage } }`,
  [HeldPage],
);

export default function HeldToolsPage() {
  const answer = useRead(Query, { after: useAddress().params.after });
  const none = (
    <Empty icon="tool" title="No tool is held">
      A tool that an MCP server adds or changes waits here for an admin.
    </Empty>
  );
  return (
    <Page {...section} asked={[answer]}>
      <Paged part={part(answer, "heldMcpDefinitions")} empty={<div className="panel">{none}</div>}>
        {(nodes) =>
          nodes.map((held) => (
            <Panel
              key={held.id}
              title={held.toolId}
              note={`${held.previousDefinition ? "Changed" : "New"}, as ${held.seenBy} has reported`}
              tools={<RowActions {...heldActions(held)} />}
            >
              <Differences of={held} />
            </Panel>
          ))
        }
      </Paged>
    </Page>
  );
}
