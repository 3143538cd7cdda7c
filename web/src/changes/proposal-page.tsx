import { useParams } from "@tanstack/react-router";
import { graphql, More } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { shortCommit } from "../format";
import { Actions } from "../ui/actions";
import { useAddress } from "../ui/address";
import { History, HistoryPage } from "../ui/history";
import { Absent, Page, Split } from "../ui/page";
import { Empty, Panel } from "../ui/panel";
import { Ref, RunButton } from "../ui/refs";
import { KeptFor, NoRows } from "../ui/retention";
import { Notice, State } from "../ui/state";
import { byId, PagedTable, without } from "../ui/table";
import { Copyable } from "../ui/text";
import { Ago } from "../ui/time";
import { PipelinePage, pipelineColumns } from "./pipeline";
import { ProposalDetail, ProposalFacts, placeOf, proposalActions } from "./proposal";
import { proposals } from "./section";

const Query = graphql(
  `query Proposal($id: ID!, $checks: String, $commits: String, $history: String) {
    proposal(id: $id) {
      ...ProposalDetail
      pipelineRuns(first: 20, after: $checks) { ...PipelinePage }
      commits(first: 20, after: $commits) { nodes { commit authoredAt trailers { runId agentRelease } } pageInfo { ...More } }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [ProposalDetail, PipelinePage, More, HistoryPage],
);

export default function ProposalPage() {
  const { id } = useParams({ from: "/changes/proposals/$id" });
  const { checks, commits, history } = useAddress().params;
  const answer = useRead(Query, { id, checks, commits, history });
  const proposal = answer.data?.proposal;
  if (!proposal) {
    return (
      <Absent noun="Proposal" parent={proposals} part={part(answer, "proposal")} asked={[answer]}>
        <KeptFor period="proposalYears" />
      </Absent>
    );
  }
  const actions = (
    <>
      <Actions {...proposalActions(proposal)} />
      <RunButton run={proposal.run} focus={proposal.id} />
    </>
  );
  const aside = (
    <Panel title="Proposal" padded>
      <ProposalFacts proposal={proposal} />
    </Panel>
  );
  return (
    <Page
      title={proposal.title ?? proposal.branch}
      parent={proposals}
      badge={<State of={proposal.state} pill />}
      summary={placeOf(proposal)}
      actions={actions}
      asked={[answer]}
    >
      {proposal.mergeFlagged && (
        <Notice tone="warning" title="Merged without passing checks">
          At the merge, the checks of its head commit were {proposal.checksAtMerge?.toLowerCase() ?? "not known"}.
        </Notice>
      )}
      <Split aside={aside}>
        <Panel title="Checks">
          <PagedTable
            part={part(answer, "proposal", "pipelineRuns")}
            cursor="checks"
            columns={without(pipelineColumns, "Proposal")}
            keyOf={byId}
            empty={<NoRows noun="pipeline runs" period="pipelineRunYears" />}
          />
        </Panel>
        <Panel title="Commits">
          <PagedTable
            part={part(answer, "proposal", "commits")}
            cursor="commits"
            keyOf={({ commit }) => commit}
            empty={<Empty title="No commit has been reported" />}
            columns={[
              { header: "Commit", cell: ({ commit }) => <Copyable text={commit} shown={shortCommit(commit)} /> },
              { header: "Names the run", cell: ({ trailers }) => <Ref kind="run" id={trailers?.runId} /> },
              { header: "Names the agent", cell: ({ trailers }) => <Ref kind="release" id={trailers?.agentRelease} /> },
              { header: "Authored", kind: "figure", cell: ({ authoredAt }) => <Ago at={authoredAt} /> },
            ]}
          />
        </Panel>
        <History part={part(answer, "proposal", "history")} />
      </Split>
    </Page>
  );
}
