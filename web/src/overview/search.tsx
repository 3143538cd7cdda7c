import { Link, Navigate } from "@tanstack/react-router";
import { distinct, notRunning, part } from "../api/part";
import { useRead } from "../api/read";
import { shortId } from "../format";
import { useAddress } from "../ui/address";
import { Page } from "../ui/page";
import { Empty, Gaps, Loading, Unavailable } from "../ui/panel";
import { pageOf } from "../ui/refs";
import { type Column, Table } from "../ui/table";
import { Nothing } from "../ui/text";
import { ByBuild, ByChange, ByDigits, ByGuid, ByName, lookupOf, type Match, matchesIn, Runs } from "./lookup";

const columns: Column<Match>[] = [
  { header: "Match", kind: "prose", cell: ({ name, target }) => <Link {...pageOf(target)}>{name}</Link> },
  { header: "Kind", cell: ({ noun }) => noun },
  { header: "Run", cell: ({ target }) => (target.kind === "run" ? <code>{shortId(target.id)}</code> : <Nothing />) },
];

export default function SearchPage() {
  const { q = "" } = useAddress().params;
  const own = q.startsWith(`${location.origin}/`) && URL.parse(q);
  if (own) return <Navigate to="." href={own.pathname.replace(/^\/+/, "/") + own.search} replace />;
  return <Results key={q} pasted={q} />;
}

function Results({ pasted }: { pasted: string }) {
  const { text, tool, version, guid, digits, build, commit, pullRequest, name } = lookupOf(pasted);
  const asks = [guid, commit || pullRequest, name && text !== "", digits, build, guid || digits];
  const byGuid = useRead(ByGuid, { id: text }, { pause: !asks[0] });
  const byChange = useRead(ByChange, { text, commit }, { pause: !asks[1] });
  const byName = useRead(ByName, { id: text, text, tool, version }, { pause: !asks[2] });
  const byDigits = useRead(ByDigits, { text }, { pause: !digits, follows: false });
  const byBuild = useRead(ByBuild, { text }, { pause: !build });
  const runs = useRead(Runs, { text }, { pause: !guid && !digits });
  const asked = [byGuid, byChange, byName, byDigits, byBuild, runs].filter((_, at) => asks[at]);
  const parts = asked.map((answer) => part<object>(answer));
  const loading = parts.some((one) => one.loading);
  const matches = matchesIn(
    { ...byGuid.data, ...byChange.data, ...byName.data, ...byDigits.data, ...byBuild.data, ...runs.data },
    text,
  );
  const [only] = matches;
  if (only && matches.length === 1 && !loading) return <Navigate {...pageOf(only.target)} replace />;

  // A service that refuses the text as malformed has no match for it. One that is down might have.
  const outages = distinct(
    parts
      .flatMap(({ failure, gaps }) => failure ?? gaps.filter(({ outage }) => outage))
      .filter((failure) => failure !== notRunning),
  );
  const none = outages[0] ? (
    <Unavailable failure={outages[0]} />
  ) : (
    <Empty icon="search" title="Nothing in this tenant matches">
      Give a whole id or the eight digits that lists show, four or more digits of a commit, a branch, the address of a
      pipeline run, or a pull request as its address or as <code>name#12</code>. What is older than retention cannot be
      found.
    </Empty>
  );
  return (
    <Page title="Search" summary={<code>{text}</code>} asked={asked}>
      <div className="panel">
        {matches.length > 0 && <Gaps failures={outages} />}
        {loading ? (
          <Loading />
        ) : (
          <Table rows={matches} columns={columns} keyOf={({ target }) => JSON.stringify(target)} empty={none} />
        )}
      </div>
    </Page>
  );
}
