import { command, commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, Refusal } from "../api/graphql";
import { duration, money, second, shortId } from "../format";
import { Field } from "../ui/form";
import type { Place } from "../ui/page";
import { State, Status } from "../ui/state";
import { Nothing, Stacked } from "../ui/text";

export const runs: Place = { label: "Runs", to: "/runs" };

export const section = {
  title: "Runs",
  summary: "Each piece of agent work, from its lease to its rollout.",
  tabs: [runs, { label: "Scorecards and cost", to: "/scorecards" }] satisfies Place[],
};

export const runStates = ["ACTIVE", "SUCCEEDED", "FAILED", "STOPPED", "LOST", "OBSERVED"] as const;

export const RunRow = graphql(
  `fragment RunRow on Run {
    id title state startedAt budgetUsd
    project { id }
    agentRelease { id }
    cost { totalUsd unpricedSeconds }
    availableActions { ...Available }
  }`,
  [Available],
);
export type RunRow = FragmentOf<typeof RunRow>;

const Stop = graphql(
  `mutation RunStop($id: ID!, $reason: String) { result: runStop(id: $id, reason: $reason) { userErrors { ...Refusal } } }`,
  [Refusal],
);

const SetBudget = graphql(
  `mutation RunBudgetSet($id: ID!, $budgetUsd: Decimal, $reason: String) {
    result: runBudgetSet(id: $id, budgetUsd: $budgetUsd, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

export function runActions({ id, title, budgetUsd, availableActions }: RunRow) {
  const commands = [
    commandOn(id, Stop, {
      label: "Stop",
      effect: "Its leases are revoked, what it waits for is cancelled, and it gets no more. That cannot be undone.",
      done: "Run stopped",
      emphasis: "danger",
    }),
    command(SetBudget, ({ form, reason }) => ({ id, reason, budgetUsd: form.optional("budgetUsd") }), {
      label: "Set budget",
      effect: "The run is stopped once it has cost this much, which may be at once.",
      done: "Budget set",
      fields: <Field name="budgetUsd" label="Budget in US dollars" placeholder="None" defaultValue={budgetUsd ?? ""} />,
    }),
  ];
  return { commands, available: availableActions, subject: title ?? `Run ${shortId(id)}` };
}

/** An active run is under way, where an active pool is merely well. */
export function RunState({ of, pill }: { of: RunRow["state"]; pill?: boolean }) {
  if (of !== "ACTIVE") return of && <State of={of} pill={pill} />;
  return (
    <Status tone="busy" pill={pill}>
      Active
    </Status>
  );
}

/** A cost, which does not pass unpriced time off as free. */
export function Cost({ usd, unpriced }: { usd: string | undefined; unpriced: string | undefined }) {
  if (usd === undefined) return <Nothing />;
  return (
    <Stacked below={Number(unpriced) > 0 && `and ${duration(Number(unpriced) * second)} unpriced`}>
      {money(usd)}
    </Stacked>
  );
}
