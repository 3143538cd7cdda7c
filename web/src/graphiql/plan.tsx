import type { GraphiQLPlugin } from "@graphiql/react";
import { parse, print } from "graphql";
import { useSyncExternalStore } from "react";
import type { Plan, PlanFetch, PlanPanel } from "./transport";

/** The query-plan panel: a GraphiQL plugin, and the end of it that the transport feeds. */
export function createPlanPanel(): PlanPanel & { plugin: GraphiQLPlugin } {
  // Undefined unless the last operation was a query that ran with the panel open; null when its answer had no plan.
  let latest: Plan | null | undefined;
  const viewers = new Set<() => void>();
  const subscribe = (viewer: () => void) => {
    viewers.add(viewer);
    return () => viewers.delete(viewer);
  };

  function Content() {
    const plan = useSyncExternalStore(subscribe, () => latest);
    return (
      <section className="plan" aria-label="Query plan">
        <h2>Query plan</h2>
        {plan === undefined && <p>Run a query to see the fetches that the gateway makes for it.</p>}
        {plan === null && <p>The answer came without a plan: the request was refused, or the gateway hides plans.</p>}
        {plan && <Waterfall plan={plan} />}
      </section>
    );
  }

  return {
    plugin: { title: "Query plan", icon: Icon, content: Content },
    isOpen: () => viewers.size > 0,
    show(plan) {
      latest = plan;
      for (const viewer of viewers) viewer();
    },
  };
}

function Waterfall({ plan }: { plan: Plan }) {
  const totalMs = Math.max(0, ...plan.fetches.map(({ startMs, durationMs }) => startMs + durationMs));
  return (
    <>
      <p>
        Fetches: {plan.fetches.length}, in {totalMs.toFixed(1)} ms
      </p>
      {plan.fetches.map((fetch) => (
        <Fetch key={fetch.id} fetch={fetch} totalMs={totalMs} />
      ))}
      <details>
        <summary>The whole plan as text</summary>
        <pre>{plan.text}</pre>
      </details>
    </>
  );
}

function Fetch({ fetch, totalMs }: { fetch: PlanFetch; totalMs: number }) {
  const share = (ms: number) => `${totalMs > 0 ? (100 * ms) / totalMs : 0}%`;
  const facts = [
    fetch.dependencies.length > 0 && `after ${fetch.dependencies.map((id) => `#${id}`).join(", ")}`,
    fetch.entities > 0 && `entities: ${fetch.entities}`,
    fetch.outcome !== "ok" && fetch.outcome,
  ];
  return (
    <details>
      <summary>
        <strong>
          #{fetch.id} {fetch.subgraph}
        </strong>{" "}
        {fetch.durationMs.toFixed(1)} ms
        <small>{[fetch.path, ...facts].filter(Boolean).join(" · ")}</small>
        <span className="plan-bar" style={{ marginLeft: share(fetch.startMs), width: share(fetch.durationMs) }} />
      </summary>
      <pre>{readable(fetch.document)}</pre>
    </details>
  );
}

function readable(document: string): string {
  try {
    return print(parse(document));
  } catch {
    return document;
  }
}

function Icon() {
  return (
    <svg viewBox="0 0 24 24" fill="none" stroke="currentColor" strokeWidth="1.5" aria-hidden="true">
      <rect x="8.5" y="2.5" width="7" height="6" rx="1" />
      <rect x="2.5" y="15.5" width="7" height="6" rx="1" />
      <rect x="14.5" y="15.5" width="7" height="6" rx="1" />
      <path d="M12 8.5V12M6 15.5V12h12v3.5" />
    </svg>
  );
}
