import { Link, useParams } from "@tanstack/react-router";
import { Available, graphql, More, type ResultOf } from "../api/graphql";
import { mapPart, part } from "../api/part";
import { useRead } from "../api/read";
import { ProposalChip, ProposalChips } from "../changes/proposal";
import { count, duration, minute, second, words } from "../format";
import { Carriers } from "../rollouts/carriers";
import { RolloutChip, RolloutChips } from "../rollouts/rollout";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { NoRows } from "../ui/retention";
import { type Column, Paged, Table } from "../ui/table";
import { Facts, Json, Stacked } from "../ui/text";
import { Ago } from "../ui/time";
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
      invocations(first: 50, after: $after) {
        nodes {
          id startedAt
          run {
            id
            proposals(filter: { states: [MERGED] }, first: 10) { nodes { ...ProposalChip } }
            rollouts(first: 10) { nodes { ...RolloutChip } }
          }
        }
        pageInfo { ...More }
      }
    }
  }`,
  [ProposalChip, RolloutChip, More],
);
type Use = NonNullable<NonNullable<ResultOf<typeof BlastRadius>["tool"]>["invocations"]>["nodes"][number];

/** A run's latest call to the version, and how many it made. */
type RunUse = Use & { calls: number };

function byRun(calls: readonly Use[]): RunUse[] {
  const runs = new Map<string | undefined, RunUse>();
  for (const call of calls) {
    const known = runs.get(call.run?.id);
    runs.set(call.run?.id, { ...(known ?? call), calls: (known?.calls ?? 0) + 1 });
  }
  return [...runs.values()];
}

const columns: Column<RunUse>[] = [
  {
    header: "Run",
    cell: ({ id, run, calls }) => (
      <Stacked below={count(calls, "call")}>{run ? <Ref kind="run" id={run.id} focus={id} /> : "No run"}</Stacked>
    ),
  },
  { header: "Merged", cell: ({ run }) => <ProposalChips of={run?.proposals?.nodes} /> },
  { header: "Shipped", cell: ({ run }) => <RolloutChips of={run?.rollouts?.nodes} /> },
  { header: "Last call", kind: "figure", cell: ({ startedAt }) => <Ago at={startedAt} /> },
];

export default function ToolPage() {
  const { id: toolId, version } = useParams({ from: "/tools/versions/$id/$version" });
  const { after, history } = useAddress().params;
  const answer = useRead(Query, { toolId, version, history });
  const radius = useRead(BlastRadius, { toolId, version, after }, { everyMs: minute });
  const tool = answer.data?.tool;
  if (!tool) return <Absent noun="Tool version" parent={catalogue} part={part(answer, "tool")} asked={[answer]} />;

  const title = `${toolId} ${version}`;
  const runs = mapPart(part(radius, "tool", "invocations"), (page) => ({ ...page, nodes: byRun(page.nodes) }));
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
    <Link to="/tools/calls" search={{ tool: toolId }}>
      Calls to any version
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
        <Panel title="Blast radius" note="What the runs that called this version merged and shipped" tools={everyCall}>
          <Paged part={runs} empty={<NoRows noun="calls" period="invocationYears" />}>
            {(rows) => <Table rows={rows} columns={columns} keyOf={({ id }) => id} />}
          </Paged>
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
