import { graphql, type Schema } from "../api/graphql";
import { notRunning, part } from "../api/part";
import { useRead } from "../api/read";
import { Notice } from "../ui/state";

// This is apart from each page's own query, since a graph may leave out the runs service.
const Query = graphql(`query AnyRun($filter: RunFilter) { runs(filter: $filter, first: 1) { nodes { id } } }`);

/** The id of some run that matches, or null if there is none, or undefined while that is not known. */
export function useAnyRun(filter: Schema<"RunFilter">, pause = false): string | null | undefined {
  const { value, failure, loading } = part(useRead(Query, { filter }, { pause }), "runs");
  return loading || (failure && failure !== notRunning) ? undefined : (value?.nodes[0]?.id ?? null);
}

/** Warns of a project or a release of which the page has found nothing, unless a run names it. */
export function Unknown({ noun, runs }: { noun: string; runs: Schema<"RunFilter"> }) {
  if (useAnyRun(runs) !== null) return null;
  return (
    <Notice tone="warning" title={`Nothing in this tenant names this ${noun}`}>
      Its name may be spelled otherwise, or its records may be older than retention.
    </Notice>
  );
}
