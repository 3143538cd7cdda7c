import { useParams } from "@tanstack/react-router";
import { jsonText } from "../api/digits";
import { graphql, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { shortCommit, words } from "../format";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref, RunButton } from "../ui/refs";
import { KeptFor } from "../ui/retention";
import { State, Status } from "../ui/state";
import { type Column, Table } from "../ui/table";
import { Json, Nothing, Reference } from "../ui/text";
import { Ago, Elapsed } from "../ui/time";
import { PipelineDetail, PipelineFacts, pipelineName } from "./pipeline";
import { ProposalChip, placeOf } from "./proposal";
import { pipelines } from "./section";

const Query = graphql(
  `query PipelineRun($id: ID!, $history: String) {
    pipelineRun(id: $id) {
      ...PipelineDetail
      stagesJson
      findings: results { kind passed summaryJson artifactRef }
      proposal { ...ProposalChip run { id } }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [PipelineDetail, ProposalChip, HistoryPage],
);
type Pipeline = NonNullable<ResultOf<typeof Query>["pipelineRun"]>;

const stageColumns: Column<NonNullable<Pipeline["stages"]>[number]>[] = [
  { header: "Stage", cell: ({ name, url }) => <Reference to={url}>{name}</Reference> },
  { header: "State", cell: ({ state }) => <State of={state} /> },
  { header: "Started", kind: "figure", cell: ({ startedAt }) => <Ago at={startedAt} /> },
  {
    header: "Took",
    kind: "figure",
    cell: ({ startedAt, completedAt }) => <Elapsed from={startedAt} to={completedAt} />,
  },
];

const resultColumns: Column<NonNullable<Pipeline["findings"]>[number]>[] = [
  { header: "Kind", cell: ({ kind }) => words(kind) },
  { header: "Result", cell: ({ passed }) => (passed ? <Status tone="good">Passed</Status> : <State of="FAILED" />) },
  {
    header: "Summary",
    kind: "prose",
    cell: ({ summaryJson }) => <Summary of={summaryJson} />,
  },
  { header: "Report", kind: "prose", cell: ({ artifactRef }) => <Reference to={artifactRef} /> },
];

/** A provider's summary is any JSON, and mostly a few named counts. */
function Summary({ of }: { of: unknown }) {
  if (of === null) return <Nothing />;
  if (typeof of !== "object" || Array.isArray(of)) return <code>{jsonText(of)}</code>;
  const named = Object.entries(of).map(([name, value]) => `${name}: ${jsonText(value).replace(/^"(.*)"$/, "$1")}`);
  return named.length > 0 ? named.join(" · ") : <Nothing />;
}

export default function PipelinePage() {
  const { id } = useParams({ from: "/changes/pipelines/$id" });
  const answer = useRead(Query, { id, history: useAddress().params.history });
  const pipeline = answer.data?.pipelineRun;
  if (!pipeline) {
    return (
      <Absent noun="Pipeline run" parent={pipelines} part={part(answer, "pipelineRun")} asked={[answer]}>
        <KeptFor period="pipelineRunYears" />
      </Absent>
    );
  }
  const { stages, proposal } = pipeline;
  const aside = (
    <>
      <Panel title="Pipeline run" padded>
        <PipelineFacts pipeline={pipeline} />
      </Panel>
      <History part={part(answer, "pipelineRun", "history")} />
    </>
  );
  return (
    <Page
      title={pipelineName(pipeline) || "Pipeline run"}
      parent={pipelines}
      badge={<State of={pipeline.state} pill />}
      summary={
        <span className="dotted">
          <code>{shortCommit(pipeline.commit)}</code>
          {proposal ? (
            <Ref kind="proposal" id={proposal.id}>
              {placeOf(proposal)}
            </Ref>
          ) : (
            <span>No proposal has its commit.</span>
          )}
        </span>
      }
      actions={<RunButton run={proposal?.run ?? null} focus={pipeline.id} />}
      asked={[answer]}
    >
      <Split aside={aside}>
        <Panel title="Stages" padded={!stages}>
          {stages ? (
            <Table
              rows={stages}
              columns={stageColumns}
              keyOf={({ key }) => key}
              empty={<Empty title="No stage was reported" />}
            />
          ) : (
            <Json value={pipeline.stagesJson} />
          )}
        </Panel>
        <Panel title="Results">
          <Loaded part={part(answer, "pipelineRun", "findings")}>
            {(rows) => (
              <Table
                rows={rows}
                columns={resultColumns}
                keyOf={({ kind }) => kind}
                empty={<Empty title="No result was reported" />}
              />
            )}
          </Loaded>
        </Panel>
      </Split>
    </Page>
  );
}
