import { graphql, More, type ResultOf } from "../api/graphql";
import { part } from "../api/part";
import type { Reading } from "../api/read";
import { money, number } from "../format";
import { History, HistoryPage } from "../ui/history";
import { Split } from "../ui/page";
import { Empty, Loaded, Panel } from "../ui/panel";
import { type Column, PagedTable } from "../ui/table";
import { Facts, Meter, Nothing } from "../ui/text";
import { Ago } from "../ui/time";
import { Cost, RunRow } from "./run";

/** What the runs service knows. It is an operation of its own, since a deployment may lack that service. */
export const AccountQuery = graphql(
  `query RunAccount($id: ID!, $usage: String, $history: String) {
    run(id: $id) {
      ...RunRow
      startedBy endReason
      cost { modelUsd capacityUsd inputTokens outputTokens }
      usage(first: 10, after: $usage) {
        nodes { idempotencyKey model inputTokens outputTokens costUsd reportedAt }
        pageInfo { ...More }
      }
      history(first: 10, after: $history) { ...HistoryPage }
    }
  }`,
  [RunRow, HistoryPage, More],
);
type Answer = ResultOf<typeof AccountQuery>;
type Usage = NonNullable<NonNullable<Answer["run"]>["usage"]>["nodes"][number];

const tokens = (count: number | null) => (count === null ? <Nothing /> : number(count));

const columns: Column<Usage>[] = [
  { header: "Model", cell: ({ model }) => model },
  { header: "Tokens in", kind: "figure", cell: ({ inputTokens }) => tokens(inputTokens) },
  { header: "Tokens out", kind: "figure", cell: ({ outputTokens }) => tokens(outputTokens) },
  { header: "Cost", kind: "figure", cell: ({ costUsd }) => money(costUsd) },
  { header: "Reported", kind: "figure", cell: ({ reportedAt }) => <Ago at={reportedAt} /> },
];

export function Account({ answer }: { answer: Reading<Answer> }) {
  const budget = answer.data?.run?.budgetUsd;
  return (
    <Split aside={<History part={part(answer, "run", "history")} />}>
      <Panel title="Cost">
        <Loaded part={part(answer, "run", "cost")}>
          {(cost) => (
            <>
              <div className="padded">
                <Facts
                  across
                  of={{
                    "In all": money(cost.totalUsd),
                    Models: money(cost.modelUsd),
                    "Leased time": <Cost usd={cost.capacityUsd} unpriced={cost.unpricedSeconds} />,
                    Budget: budget ? (
                      <Meter share={Number(cost.totalUsd) / Number(budget)}>{money(budget)}</Meter>
                    ) : (
                      "None"
                    ),
                  }}
                />
              </div>
              <PagedTable
                part={part(answer, "run", "usage")}
                cursor="usage"
                columns={columns}
                keyOf={({ idempotencyKey }) => idempotencyKey}
                empty={<Empty title="No model's cost was reported" />}
              />
            </>
          )}
        </Loaded>
      </Panel>
    </Split>
  );
}
