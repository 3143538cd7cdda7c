import { useParams } from "@tanstack/react-router";
import { graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { ProposalRow, proposalColumns } from "../changes/proposal";
import { Carriers } from "../rollouts/carriers";
import { RolloutChip, RolloutChips, RolloutPage, rolloutColumns } from "../rollouts/rollout";
import { ToolPage, toolColumns, toolKey } from "../tools/tool";
import { useAddress } from "../ui/address";
import { Page } from "../ui/page";
import { Empty, Panel } from "../ui/panel";
import { NoRows } from "../ui/retention";
import { byId, type Column, PagedTable, without } from "../ui/table";
import { hasRows } from "./lookup";
import { Unknown } from "./unknown";

const Query = graphql(
  `query Release($id: ID!, $proposals: String, $rollouts: String, $tools: String) {
    assetRelease(id: $id) {
      authoredProposals(first: 15, after: $proposals) {
        nodes { ...ProposalRow rollouts(first: 5) { nodes { ...RolloutChip } } }
        pageInfo { ...More }
      }
      rollouts(first: 10, after: $rollouts) { ...RolloutPage }
      tools(first: 15, after: $tools) { ...ToolPage }
    }
  }`,
  [ProposalRow, RolloutChip, More, RolloutPage, ToolPage],
);

type Release = NonNullable<ResultOf<typeof Query>["assetRelease"]>;

const writtenColumns: Column<NonNullable<Release["authoredProposals"]>["nodes"][number]>[] = [
  ...without(proposalColumns, "Updated"),
  { header: "Shipped", cell: ({ rollouts }) => <RolloutChips of={rollouts?.nodes} /> },
];

export default function ReleasePage() {
  const { id } = useParams({ from: "/releases/$id" });
  const { proposals, rollouts, tools } = useAddress().params;
  const answer = useRead(Query, { id, proposals, rollouts, tools });
  return (
    <Page title={id} summary="A release of an agent or of tools, with its blast radius." asked={[answer]}>
      {answer.data && !answer.error && !hasRows(answer.data.assetRelease) && (
        <Unknown noun="release" runs={{ agentReleaseId: id }} />
      )}
      <Panel title="Where it is going">
        <PagedTable
          part={part(answer, "assetRelease", "rollouts")}
          cursor="rollouts"
          columns={rolloutColumns}
          keyOf={byId}
          empty={<Empty title="No rollout ships it" />}
        />
      </Panel>
      <Carriers madeByRelease={id} />
      <Panel title="What it wrote">
        <PagedTable
          part={part(answer, "assetRelease", "authoredProposals")}
          cursor="proposals"
          columns={writtenColumns}
          keyOf={byId}
          empty={<NoRows noun="proposals" period="proposalYears" />}
        />
      </Panel>
      <Panel title="Its tools">
        <PagedTable
          part={part(answer, "assetRelease", "tools")}
          cursor="tools"
          columns={toolColumns}
          keyOf={toolKey}
          empty={<Empty title="No tool came with it" />}
        />
      </Panel>
    </Page>
  );
}
