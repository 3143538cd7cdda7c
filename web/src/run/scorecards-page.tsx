import { Link } from "@tanstack/react-router";
import { lazy, Suspense, useState } from "react";
import { type FragmentOf, graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { day, minute, money, number, percent } from "../format";
import { useAddress } from "../ui/address";
import { During, Filters } from "../ui/filters";
import { Page } from "../ui/page";
import { Empty, Loaded, Loading, Panel } from "../ui/panel";
import { type Column, Table } from "../ui/table";
import { Meter, Nothing } from "../ui/text";
import { Cost, section } from "./run";

const CostChart = lazy(() => import("./cost-chart"));

const Line = graphql(`
  fragment ScoreLine on RunGroup {
    project { id }
    agentRelease { id }
    scorecard { runs succeeded proposals merged rolledBack costUsd costPerMergedUsd unpricedSeconds }
  }
`);
type Line = FragmentOf<typeof Line>;

const Query = graphql(
  `query Scorecards($during: TimeRange, $charted: TimeRange) {
    runReport(during: $during) { releases { ...ScoreLine } projects { ...ScoreLine } }
    charted: runReport(during: $charted) { days { date project { id } scorecard { costUsd } } }
  }`,
  [Line],
);

const scores: Column<Line>[] = [
  { header: "Runs", kind: "figure", cell: ({ scorecard }) => number(scorecard.runs) },
  {
    header: "Succeeded",
    cell: ({ scorecard: { succeeded, runs } }) => (
      <Meter share={succeeded / runs} tone="good">
        {percent(succeeded / runs)}
      </Meter>
    ),
  },
  { header: "Proposals", kind: "figure", cell: ({ scorecard }) => number(scorecard.proposals) },
  { header: "Merged", kind: "figure", cell: ({ scorecard }) => number(scorecard.merged) },
  { header: "Rolled back", kind: "figure", cell: ({ scorecard }) => number(scorecard.rolledBack) },
  {
    header: "Cost",
    kind: "figure",
    cell: ({ scorecard }) => <Cost usd={scorecard.costUsd} unpriced={scorecard.unpricedSeconds} />,
  },
  {
    header: "For each merge",
    kind: "figure",
    cell: ({ scorecard: { costPerMergedUsd } }) => (costPerMergedUsd ? money(costPerMergedUsd) : <Nothing />),
  },
];

function Scores({ lines, header, filter }: { lines: readonly Line[]; header: string; filter: "release" | "project" }) {
  const nameOf = ({ project, agentRelease }: Line) => project?.id ?? agentRelease?.id ?? "";
  const cell = (line: Line) =>
    nameOf(line) ? (
      <Link to="/runs" search={{ [filter]: nameOf(line) }}>
        {nameOf(line)}
      </Link>
    ) : (
      <span className="muted">Not named</span>
    );
  return <Table rows={lines} columns={[{ header, cell }, ...scores]} keyOf={nameOf} empty={noRuns} />;
}

const noRuns = <Empty title="No run began on these days" />;

export default function ScorecardsPage() {
  const { during } = useAddress();
  const [lately] = useState(() => ({ from: new Date(Date.now() - 29 * day).toISOString() }));
  const answer = useRead(Query, { during, charted: during ?? lately }, { follows: false, everyMs: minute });
  return (
    <Page {...section} asked={[answer]}>
      <Filters>
        <During />
      </Filters>
      <Panel title="Agent releases" note="Runs count on the day, in UTC, on which they began">
        <Loaded part={part(answer, "runReport")}>
          {({ releases }) => <Scores lines={releases} header="Release" filter="release" />}
        </Loaded>
      </Panel>
      <Panel title="Cost by day and project" note={during ? undefined : "The last 30 days"}>
        <Loaded part={part(answer, "charted")}>
          {({ days }) =>
            days.length === 0 ? (
              noRuns
            ) : (
              <div className="padded">
                <div className="chart">
                  <Suspense fallback={<Loading />}>
                    <CostChart
                      costs={days.map(({ date, project, scorecard }) => ({
                        date: date ?? "",
                        project: project?.id ?? "No project",
                        usd: Number(scorecard.costUsd),
                      }))}
                    />
                  </Suspense>
                </div>
              </div>
            )
          }
        </Loaded>
      </Panel>
      <Panel title="Projects">
        <Loaded part={part(answer, "runReport")}>
          {({ projects }) => <Scores lines={projects} header="Project" filter="project" />}
        </Loaded>
      </Panel>
    </Page>
  );
}
