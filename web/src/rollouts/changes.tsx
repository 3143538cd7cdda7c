import { useState } from "react";
import { graphql, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { count } from "../format";
import { Empty, Loaded, Panel } from "../ui/panel";
import { Ref } from "../ui/refs";
import { State } from "../ui/state";
import { type Column, Table } from "../ui/table";
import { Nothing, Stacked } from "../ui/text";

const Signed = graphql(`
  query RolloutEvidence($id: ID!) { rollout(id: $id) { evidence { envelope } } }
`);

const Carried = graphql(`
  query RolloutChanges($id: ID!) {
    rollout(id: $id) {
      changes {
        commit
        proposal {
          id title repository branch state checks
          agentRelease { id } run { id } reviews { reviewer verdict outdated }
        }
      }
    }
  }
`);
type Listed = NonNullable<NonNullable<ResultOf<typeof Carried>["rollout"]>["changes"]>[number];

/** A proposal, or none, and the commits of it that are carried. Evidence holds the same. */
interface Change {
  commits: string[];
  proposal: Listed["proposal"];
}

function grouped(listed: readonly Listed[]): Change[] {
  const changes = new Map<string | undefined, Change>();
  for (const { commit, proposal } of listed) {
    const change = changes.get(proposal?.id) ?? { commits: [], proposal };
    change.commits.push(commit);
    changes.set(proposal?.id, change);
  }
  return [...changes.values()];
}

interface Statement {
  predicate: { lineage: { changes?: Change[] | null; commits?: string[]; commitsWithoutProposal?: string[] | null } };
}

function recorded(envelope: unknown): Change[] {
  const bytes = Uint8Array.from(atob((envelope as { payload: string }).payload), (byte) => byte.charCodeAt(0));
  const { lineage } = (JSON.parse(new TextDecoder().decode(bytes)) as Statement).predicate;
  const commits = lineage.commits ?? lineage.commitsWithoutProposal ?? [];
  return [...(lineage.changes ?? []), ...(commits.length > 0 ? [{ commits, proposal: null }] : [])];
}

function Commits({ of }: { of: string[] }) {
  const hashes = <code>{of.map((commit) => commit.slice(0, 8)).join(" ")}</code>;
  if (of.length <= 2) return hashes;
  return (
    <details>
      <summary>{count(of.length, "commit")}</summary>
      {hashes}
    </details>
  );
}

const columns: Column<Change>[] = [
  {
    header: "Change",
    kind: "prose",
    cell: ({ proposal }) =>
      proposal ? (
        <Stacked below={`${proposal.repository} · by ${proposal.agentRelease?.id}`}>
          <Ref kind="proposal" id={proposal.id}>
            {proposal.title ?? proposal.branch}
          </Ref>
        </Stacked>
      ) : (
        "Not from an agent"
      ),
  },
  { header: "Commits", kind: "prose", cell: ({ commits }) => <Commits of={commits} /> },
  {
    header: "State and checks",
    cell: ({ proposal }) =>
      proposal ? (
        <Stacked below={proposal.checks && <State of={proposal.checks} />}>
          <State of={proposal.state} />
        </Stacked>
      ) : (
        <Nothing />
      ),
  },
  {
    header: "Approved by",
    kind: "prose",
    cell: ({ proposal }) =>
      proposal?.reviews
        ?.filter(({ verdict, outdated }) => verdict === "APPROVED" && !outdated)
        .map(({ reviewer }) => reviewer)
        .join(", ") || <Nothing />,
  },
  { header: "Run", cell: ({ proposal }) => <Ref kind="run" id={proposal?.run?.id} /> },
];

const step = 25;

function ChangeTable({ changes }: { changes: Change[] }) {
  const [shown, setShown] = useState(step);
  const empty = (
    <Empty title="No changes are known">Its plan lists no commits, and no run of its has merged any.</Empty>
  );
  return (
    <>
      <Table
        rows={changes.slice(0, shown)}
        columns={columns}
        keyOf={({ proposal }) => proposal?.id ?? ""}
        empty={empty}
      />
      {changes.length > shown && (
        <div className="pager">
          <button type="button" onClick={() => setShown(changes.length)}>
            Show all {changes.length}
          </button>
        </div>
      )}
    </>
  );
}

/** What a rollout carries. Once there is evidence it is read from that, which outlasts the proposals. */
export function Changes({ id, ended }: { id: string; ended: boolean }) {
  // Evidence is signed a moment after the end, with no entry in a feed.
  const [awaited, setAwaited] = useState(true);
  const signed = useRead(Signed, { id }, { pause: !ended, everyMs: ended && awaited ? 2000 : undefined });
  const envelope = signed.data?.rollout?.evidence?.envelope;
  if (awaited !== !envelope) setAwaited(!envelope);
  const pause = ended && (part(signed).loading || Boolean(envelope));
  const carried = useRead(Carried, { id }, { pause });
  if (!envelope) {
    return (
      <Panel title="Changes">
        <Loaded part={part(carried, "rollout", "changes")}>
          {(listed) => <ChangeTable changes={grouped(listed)} />}
        </Loaded>
      </Panel>
    );
  }
  const download = (
    <a download={`evidence-${id}.json`} href={`data:application/json,${encodeURIComponent(JSON.stringify(envelope))}`}>
      Download the evidence
    </a>
  );
  return (
    <Panel title="Changes" note="As they were at its start, from the signed evidence" tools={download}>
      <ChangeTable changes={recorded(envelope)} />
    </Panel>
  );
}
