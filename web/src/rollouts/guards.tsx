import { lazy, Suspense } from "react";
import { type FragmentOf, graphql } from "../api/graphql";
import { number, sentence } from "../format";
import { Empty, Loading } from "../ui/panel";
import { State } from "../ui/state";
import { Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import { bounds, GuardRule } from "./plan-review";
import type { Wave } from "./rollout";

const GuardChart = lazy(() => import("./guard-chart"));

export const GuardDetail = graphql(
  `fragment GuardDetail on RolloutGuard { ...GuardRule verdict readings(last: 120) { at value verdict detail } }`,
  [GuardRule],
);
export type Guard = FragmentOf<typeof GuardDetail>;

export function Guards({ of, waves }: { of: readonly Guard[]; waves: readonly Wave[] }) {
  if (of.length === 0) return <Empty title="No guards">Each wave passes on its bake time alone.</Empty>;
  return (
    <div className="guards">
      {of.map((guard) => (
        <GuardCard key={guard.name} guard={guard} waves={waves} />
      ))}
    </div>
  );
}

function GuardCard({ guard, waves }: { guard: Guard; waves: readonly Wave[] }) {
  const latest = guard.readings?.at(-1);
  const verdict = guard.verdict ?? latest?.verdict;
  return (
    <article className="column" aria-label={guard.name}>
      <div className="between">
        <Stacked below={`${sentence(bounds(guard))}, or it ${guard.onBreach === "HALT" ? "halts" : "rolls back"}`}>
          <h3>{guard.name}</h3>
        </Stacked>
        {verdict && <State of={verdict} />}
      </div>
      {latest && (
        <p>
          <span className="large figure">{latest.value === null ? "No value" : number(latest.value)}</span>{" "}
          <small>
            <Ago at={latest.at} /> {latest.detail}
          </small>
        </p>
      )}
      {guard.readings?.some(({ value }) => value !== null) ? (
        <div className="chart low">
          <Suspense fallback={<Loading />}>
            <GuardChart guard={guard} waves={waves} />
          </Suspense>
        </div>
      ) : (
        !latest && <p className="muted">No readings yet.</p>
      )}
      {guard.query && <code className="muted">{guard.query}</code>}
    </article>
  );
}
