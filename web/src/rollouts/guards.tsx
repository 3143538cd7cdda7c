import { lazy, Suspense } from "react";
import { reading, sentence } from "../format";
import { Empty, Loading } from "../ui/panel";
import { State } from "../ui/state";
import { Stacked } from "../ui/text";
import { Ago } from "../ui/time";
import type { Guard } from "./guard";
import { bounds } from "./plan-review";
import type { Wave } from "./rollout";

const GuardChart = lazy(() => import("./guard-chart"));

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
          <span className="large figure">
            {latest.value === null ? "No value" : reading(latest.value, guard.min, guard.max)}
          </span>{" "}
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
