import type { GraphiQLPlugin } from "@graphiql/react";
import { useSyncExternalStore } from "react";
import type { PlanPanel } from "./transport";

/** The query-plan panel: a GraphiQL plugin, and the end of it that the transport feeds. */
export function createPlanPanel(): PlanPanel & { plugin: GraphiQLPlugin } {
  // Undefined until an operation has run; null when its answer had no plan.
  let latest: unknown;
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
        {plan != null && <pre>{typeof plan === "string" ? plan : JSON.stringify(plan, null, 2)}</pre>}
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
