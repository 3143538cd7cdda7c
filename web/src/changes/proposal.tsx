import { commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, More, Refusal } from "../api/graphql";
import { shortCommit, words } from "../format";
import { Ref } from "../ui/refs";
import { State, Status } from "../ui/state";
import type { Column } from "../ui/table";
import { Copyable, Facts, Nothing, Reference, Stacked } from "../ui/text";
import { Ago, When } from "../ui/time";

export const ProposalChip = graphql(`
  fragment ProposalChip on ChangeProposal { id repository branch pullRequestRef mergedCommit }
`);
type Chip = FragmentOf<typeof ProposalChip>;

export const ProposalRow = graphql(
  `fragment ProposalRow on ChangeProposal { ...ProposalChip title state checks mergeFlagged updatedAt run { id } }`,
  [ProposalChip],
);
type Row = FragmentOf<typeof ProposalRow>;

export const ProposalPage = graphql(
  `fragment ProposalPage on ChangeProposalConnection { nodes { ...ProposalRow } pageInfo { ...More } }`,
  [ProposalRow, More],
);

export const ProposalDetail = graphql(
  `fragment ProposalDetail on ChangeProposal {
    ...ProposalRow
    system pullRequestUrl changeSetRef headCommit checksAtMerge reviewers createdAt mergedAt
    reviews { reviewer verdict outdated }
    project { id }
    attempt { id }
    agentRelease { id }
    availableActions { ...Available }
  }`,
  [ProposalRow, Available],
);
export type Proposal = FragmentOf<typeof ProposalDetail>;

const Close = graphql(
  `mutation ProposalClose($id: ID!, $reason: String) {
    result: proposalClose(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Reopen = graphql(
  `mutation ProposalReopen($id: ID!, $reason: String) {
    result: proposalReopen(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

export function proposalActions(proposal: Proposal) {
  const effect = `This changes rungraph's record only. Do the same on ${words(proposal.system)}.`;
  const toggle =
    proposal.state === "CLOSED"
      ? commandOn(proposal.id, Reopen, { label: "Mark reopened", effect, done: "Proposal reopened" })
      : commandOn(proposal.id, Close, { label: "Mark closed", effect, done: "Proposal closed", emphasis: "danger" });
  return { available: proposal.availableActions, commands: [toggle], subject: placeOf(proposal) };
}

/** The pull request, or else the repository and branch. */
export function placeOf({ pullRequestRef, repository, branch }: Chip): string {
  return pullRequestRef ?? `${repository} · ${branch}`;
}

export function ProposalChips({ of }: { of: readonly Chip[] | undefined }) {
  if (!of?.length) return <Nothing />;
  return of.map((proposal) => (
    <p key={proposal.id}>
      <Ref kind="proposal" id={proposal.id}>
        {placeOf(proposal)}
      </Ref>{" "}
      {proposal.mergedCommit && <code className="muted">{shortCommit(proposal.mergedCommit)}</code>}
    </p>
  ));
}

function Checks({ of }: { of: Row }) {
  if (of.mergeFlagged) return <Status tone="warning">Merged without passing</Status>;
  return of.checks ? <State of={of.checks} /> : <Nothing />;
}

export const proposalColumns: Column<Row>[] = [
  {
    header: "Proposal",
    kind: "prose",
    cell: (proposal) => (
      <Stacked below={proposal.pullRequestRef ?? proposal.repository}>
        <Ref kind="proposal" id={proposal.id}>
          {proposal.title ?? proposal.branch}
        </Ref>
      </Stacked>
    ),
  },
  { header: "State", cell: ({ state }) => <State of={state} /> },
  { header: "Checks", cell: (proposal) => <Checks of={proposal} /> },
  { header: "Run", cell: ({ id, run }) => <Ref kind="run" id={run?.id} focus={id} /> },
  { header: "Updated", kind: "figure", cell: ({ updatedAt }) => <Ago at={updatedAt} /> },
];

export function ProposalFacts({ proposal }: { proposal: Proposal }) {
  const commit = (hash: string | null) => hash && <Copyable text={hash} shown={shortCommit(hash)} />;
  const reviews = proposal.reviews?.map(({ reviewer, verdict, outdated }) => (
    <p key={reviewer}>
      {reviewer}{" "}
      <span className="muted">{`${words(verdict).toLowerCase()}${outdated ? ", on an earlier commit" : ""}`}</span>
    </p>
  ));
  return (
    <Facts
      of={{
        "Pull request": proposal.pullRequestRef && (
          <Reference to={proposal.pullRequestUrl}>{proposal.pullRequestRef}</Reference>
        ),
        Repository: `${proposal.repository} on ${words(proposal.system)}`,
        Branch: <code>{proposal.branch}</code>,
        Checks: <Checks of={proposal} />,
        Reviews: reviews?.length ? reviews : proposal.reviewers?.join(", ") || "None",
        Head: commit(proposal.headCommit),
        "Merged as": commit(proposal.mergedCommit),
        Merged: proposal.mergedAt && <When at={proposal.mergedAt} />,
        "Written by": <Ref kind="release" id={proposal.agentRelease?.id} />,
        Project: <Ref kind="project" id={proposal.project?.id} />,
        "Change set": <Reference to={proposal.changeSetRef} />,
        Id: <Copyable text={proposal.id} />,
      }}
    />
  );
}
