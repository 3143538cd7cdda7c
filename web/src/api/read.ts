import { useEffect, useRef, useState } from "react";
import { type AnyVariables, type CombinedError, createRequest, useQuery } from "urql";
import type { TadaDocumentNode } from "./graphql";
import type { Answer } from "./part";

/** A burst of changes asks again no more often than this, and a slow query rests for as long as it took. */
const leastGapMs = 500;
/** An answer that takes longer than this leaves the page out of date, and a failed one is asked for again after it. */
const patienceMs = 5000;
const acted = "rungraph:acted";
const changed = "rungraph:changed";

/** An operation as it was asked, for "Open in GraphiQL". */
export interface Asked {
  document: Pick<TadaDocumentNode, "kind" | "definitions">;
  variables: AnyVariables;
}

export interface Reading<Data> extends Answer<Data>, Asked {
  /** True while the data on show still answers earlier variables. */
  outdated: boolean;
  /** When the data on show was read, if a later read has failed or hangs. */
  staleSince?: number;
  refresh(): void;
}

/** Makes every query on the page ask again. */
export function refreshAll(): void {
  window.dispatchEvent(new Event(acted));
}

/** Makes the queries that follow the feeds ask again. */
export function refreshFollowers(): void {
  window.dispatchEvent(new Event(changed));
}

interface Options {
  pause?: boolean;
  /** False for what costs too much to read at every change. */
  follows?: boolean;
  /** For what changes with no entry in a feed, such as with time alone. */
  everyMs?: number;
}

/** Runs a query, and asks again after every action and every change. If that fails, it keeps the last answer. */
export function useRead<Data, Variables extends AnyVariables>(
  document: TadaDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { pause = false, follows = true, everyMs }: Options = {},
): Reading<Data> {
  const [result, execute] = useQuery<Data, AnyVariables>({ query: document, variables, pause });
  const [wanted, setWanted] = useState(false);
  const [hangs, setHangs] = useState(false);
  const restUntil = useRef(0);
  const busy = result.fetching || result.stale || result.hasNext;
  const key = result.operation?.key;

  // A request that is under way may predate the change, so the next one waits for it instead of joining it.
  useEffect(() => {
    if (!wanted || busy) return;
    const timer = setTimeout(() => {
      setWanted(false);
      if (!pause) execute({ requestPolicy: "network-only" });
    }, restUntil.current - performance.now());
    return () => clearTimeout(timer);
  }, [wanted, busy, pause, execute]);

  useEffect(() => {
    if (!busy) return;
    const began = performance.now();
    const timer = setTimeout(() => setHangs(true), patienceMs);
    return () => {
      restUntil.current = began + Math.max(leastGapMs, 2 * Math.min(performance.now() - began, patienceMs));
      clearTimeout(timer);
      setHangs(false);
    };
  }, [busy]);

  const outage = isOutage(result.error);
  const interval = outage ? patienceMs : everyMs;
  useEffect(() => {
    const stop = new AbortController();
    const ask = () => window.document.hidden || setWanted(true);
    const timer = interval && setInterval(ask, interval);
    window.addEventListener(acted, ask, stop);
    window.document.addEventListener("visibilitychange", ask, stop);
    if (follows) window.addEventListener(changed, ask, stop);
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }, [interval, follows]);

  const last = useRef<Answer<Data> & { key?: number; at: number }>(null);
  const lostAll = outage && (!result.error?.graphQLErrors.length || !Object.values(result.data ?? {}).some(Boolean));
  if (result.data && !lostAll && !result.hasNext && result.data !== last.current?.data) {
    last.current = { data: result.data, error: result.error, key, at: Date.now() };
  }
  // The parts of a deferred answer replace a whole one only together.
  const kept = last.current?.key === key && (lostAll || result.hasNext) ? last.current : null;
  return {
    data: (kept ?? result).data,
    error: (kept ?? result).error,
    incomplete: !kept && result.hasNext,
    staleSince: last.current?.key === key && (lostAll || hangs) ? last.current?.at : undefined,
    document,
    variables,
    outdated: key !== undefined && key !== createRequest(document, variables).key,
    refresh: () => setWanted(true),
  };
}

function isOutage(error: CombinedError | undefined): boolean {
  const codes = error?.graphQLErrors.map(({ extensions }) => extensions.code);
  return codes !== undefined && (codes.length === 0 || codes.includes("UNAVAILABLE"));
}
