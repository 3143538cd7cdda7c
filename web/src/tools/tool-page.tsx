import { Link, useParams } from "@tanstack/react-router";
import { Available, graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { ProposalChip, ProposalChips } from "../changes/proposal";
import { count, duration, number, second, words } from "../format";
import { Carriers } from "../rollouts/carriers";
import { RolloutChip, RolloutChips } from "../rollouts/rollout";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { type Column, PagedTable } from "../ui/table";
import { Facts, Json } from "../ui/text";
import { Effect } from "./call";
import { catalogue } from "./section";
import { Risk, ToolRow, ToolStatus, toolCommands } from "./tool";

const Query = graphql(
  `query Tool($toolId: String!, $version: String!, $history: String) {
    tool(toolId: $toolId, version: $version) {
      ...ToolRow
      description inputSchema timeoutSeconds secretDependencies
      release { id }
      authorization { subjects projectIds environmentIds callerKinds }
      retryPolicy { maxTries }
      rateLimits { calls perSeconds scope }
      auditRequirements { receiptRequired }
      availableActions { ...Available }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [ToolRow, Available, HistoryPage],
);

const BlastRadius = graphql(
  `query ToolBlastRadius($toolId: String!, $version: String!, $after: String) {
    tool(toolId: $toolId, version: $version) {
      startedCalls
      runUses(first: 25, after: $after) {
        nodes {
          calls
          run {
            id
            proposals(filter: { states: [MERGED] }, first: 10) { nodes { ...ProposalChip } }
            rollouts(first: 10) { nodes { ...RolloutChip } }
          }
        }
        totalCount
        pageInfo { ...More }
      }
    }
  }`,
  [ProposalChip, RolloutChip, More],
);
type Use = NonNullable<NonNullable<ResultOf<typeof BlastRadius>["tool"]>["runUses"]>["nodes"][number];

const columns: Column<Use>[] = [
  { header: "Run", cell: ({ run }) => <Ref kind="run" id={run?.id} /> },
  { header: "Merged", cell: ({ run }) => <ProposalChips of={run?.proposals?.nodes} /> },
  { header: "Shipped", cell: ({ run }) => <RolloutChips of={run?.rollouts?.nodes} /> },
  { header: "Calls", kind: "figure", cell: ({ calls }) => number(calls) },
];

export default function ToolPage() {
  const { id: toolId, version } = useParams({ from: "/tools/versions/$id/$version" });
  const { after, history } = useAddress().params;
  const answer = useRead(Query, { toolId, version, history });
  const radius = useRead(BlastRadius, { toolId, version, after });
  const tool = answer.data?.tool;
  if (!tool) return <Absent noun="Tool version" parent={catalogue} part={part(answer, "tool")} asked={[answer]} />;

  const title = `${toolId} ${version}`;
  const { startedCalls, runUses } = radius.data?.tool ?? {};
  const totals =
    runUses && `${count(runUses.totalCount ?? 0, "run")} · ${count(startedCalls ?? 0, "call")} that started`;
  const aside = (
    <>
      <Panel title="Rules" padded>
        <Rules tool={tool} />
      </Panel>
      {tool.inputSchema !== null && (
        <Panel title="Input schema" padded>
          <Json value={tool.inputSchema} />
        </Panel>
      )}
      <History part={part(answer, "tool", "history")} />
    </>
  );
  const everyCall = (
    <Link to="/tools/calls" search={{ tool: toolId, version }}>
      Every call
    </Link>
  );
  return (
    <Page
      title={title}
      parent={catalogue}
      badge={<ToolStatus tool={tool} pill />}
      summary={tool.description ?? tool.title}
      actions={<Actions available={tool.availableActions} commands={toolCommands(tool)} subject={title} />}
      asked={[answer, radius]}
    >
      <Split aside={aside}>
        <Panel title="Blast radius" note={totals} tools={everyCall}>
          <PagedTable
            part={part(radius, "tool", "runUses")}
            columns={columns}
            keyOf={({ run }) => run?.id ?? ""}
            empty={<NoRows noun="runs" period="invocationYears" />}
          />
        </Panel>
        <Carriers madeWithTool={`${toolId}@${version}`} />
      </Split>
    </Page>
  );
}

function Rules({ tool }: { tool: NonNullable<ResultOf<typeof Query>["tool"]> }) {
  const only = (allowed: readonly string[] | undefined) => allowed?.join(", ") || null;
  const limits = tool.rateLimits?.map(
    ({ calls, perSeconds, scope }) => `${calls} in ${duration(perSeconds * second)} for each ${scope.toLowerCase()}`,
  );
  return (
    <Facts
      of={{
        Effect: <Effect of={tool.sideEffectClass} />,
        Risk: <Risk of={tool.riskClass} />,
        Approval: tool.needsApproval ? "Every call" : "Only if declared destructive",
        Kind: words(tool.kind),
        Sandbox: words(tool.sandboxKind),
        Timeout: duration(tool.timeoutSeconds * second),
        Tries: tool.retryPolicy?.maxTries,
        "Rate limits": limits && (limits.join("; ") || "None"),
        "Only subjects": only(tool.authorization?.subjects),
        "Only projects": only(tool.authorization?.projectIds),
        "Only in": only(tool.authorization?.environmentIds),
        "Only callers": only(tool.authorization?.callerKinds),
        Secrets: only(tool.secretDependencies ?? []),
        Receipt: tool.auditRequirements?.receiptRequired && "Required",
        Release: <Ref kind="release" id={tool.release?.id} />,
      }}
    />
  );
}
