import { type FragmentOf, graphql, More } from "../api/graphql";
import { shortCommit, words } from "../format";
import { Ref } from "../ui/refs";
import { State, Status, toneOf } from "../ui/state";
import type { Column } from "../ui/table";
import { Copyable, Facts, Nothing, Reference, Stacked } from "../ui/text";
import { Ago, Elapsed, When } from "../ui/time";
import { ProposalChip, ProposalChips } from "./proposal";

export const PipelineDetail = graphql(`
  fragment PipelineDetail on PipelineRun {
    id definitionRef externalRunRef repository branch commit url state startedAt completedAt
    stages { key name state startedAt completedAt url }
    results { kind passed }
  }
`);
export type Pipeline = FragmentOf<typeof PipelineDetail>;

export const PipelinePage = graphql(
  `fragment PipelinePage on PipelineRunConnection {
    nodes { id definitionRef commit state startedAt completedAt results { kind passed } proposal { ...ProposalChip } }
    pageInfo { ...More }
  }`,
  [ProposalChip, More],
);

/** A workflow's file name, without the folder that they all share. */
export function pipelineName({ definitionRef }: { definitionRef: string }): string {
  return definitionRef.replace(/^\.github\/workflows\//, "");
}

export const pipelineColumns: Column<FragmentOf<typeof PipelinePage>["nodes"][number]>[] = [
  {
    header: "Pipeline",
    cell: (pipeline) => (
      <Stacked below={<code>{shortCommit(pipeline.commit)}</code>}>
        <Ref kind="pipelineRun" id={pipeline.id}>
          {pipelineName(pipeline) || undefined}
        </Ref>
      </Stacked>
    ),
  },
  { header: "State", cell: ({ state }) => <State of={state} /> },
  { header: "Results", cell: ({ results }) => <Results of={results} /> },
  {
    header: "Proposal",
    cell: ({ proposal }) => <ProposalChips of={proposal ? [{ ...proposal, mergedCommit: null }] : []} />,
  },
  { header: "Started", kind: "figure", cell: ({ startedAt }) => <Ago at={startedAt} /> },
  {
    header: "Took",
    kind: "figure",
    cell: ({ startedAt, completedAt }) => <Elapsed from={startedAt} to={completedAt} />,
  },
];

function Results({ of }: { of: Pipeline["results"] }) {
  if (!of?.length) return <Nothing />;
  const failed = of.filter(({ passed }) => !passed).map(({ kind }) => words(kind));
  return failed.length > 0 ? <Status tone="bad">{failed.join(", ")} failed</Status> : `${of.length} passed`;
}

export function PipelineFacts({ pipeline }: { pipeline: Pipeline }) {
  const unsuccessful = pipeline.stages?.filter(({ state }) => toneOf(state) === "bad") ?? [];
  return (
    <Facts
      of={{
        Results: <Results of={pipeline.results} />,
        "Failed stages": unsuccessful.map(({ name }) => name).join(", ") || null,
        "At the provider": <Reference to={pipeline.url}>{pipeline.externalRunRef}</Reference>,
        Definition: <code>{pipeline.definitionRef}</code>,
        Repository: pipeline.repository,
        Branch: pipeline.branch && <code>{pipeline.branch}</code>,
        Commit: pipeline.commit ? <Copyable text={pipeline.commit} shown={shortCommit(pipeline.commit)} /> : null,
        Started: <When at={pipeline.startedAt} />,
        Ended: pipeline.completedAt && <When at={pipeline.completedAt} />,
        Id: <Copyable text={pipeline.id} />,
      }}
    />
  );
}
