import { useEffect, useEffectEvent, useRef, useState } from "react";
import { type AnyVariables, createRequest, useQuery } from "urql";
import type { TadaDocumentNode } from "./graphql";
import type { Answer } from "./part";

const refreshMs = 10_000;
/** A burst of events asks again no more often than this. */
const leastGapMs = 500;
const changed = "rungraph:changed";

/** An operation as it was asked, for "Open in GraphiQL". */
export interface Asked {
  document: Pick<TadaDocumentNode, "kind" | "definitions">;
  variables: AnyVariables;
}

export interface Reading<Data> extends Answer<Data>, Asked {
  /** True while the data on show still answers earlier variables. */
  outdated: boolean;
  refresh(): void;
}

/** Makes every query on the page ask again. */
export function refreshAll(): void {
  window.dispatchEvent(new Event(changed));
}

/** Runs a query, and keeps it fresh while the tab is visible and after every action. */
export function useRead<Data, Variables extends AnyVariables>(
  document: TadaDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { pause = false, everyMs = refreshMs } = {},
): Reading<Data> {
  const [result, execute] = useQuery<Data, AnyVariables>({ query: document, variables, pause });
  const [wanted, setWanted] = useState(false);
  const lastAsked = useRef(0);
  const busy = result.fetching || result.stale;

  // A request that is under way may predate the change, so the next one waits for it instead of joining it.
  useEffect(() => {
    if (!wanted || busy) return;
    const timer = setTimeout(
      () => {
        lastAsked.current = performance.now();
        setWanted(false);
        if (!pause) execute({ requestPolicy: "network-only" });
      },
      lastAsked.current + leastGapMs - performance.now(),
    );
    return () => clearTimeout(timer);
  }, [wanted, busy, pause, execute]);

  const poll = useEffectEvent(() => {
    if (!window.document.hidden && !busy) setWanted(true);
  });
  useEffect(() => {
    const stop = new AbortController();
    const timer = setInterval(() => poll(), everyMs);
    window.addEventListener(changed, () => setWanted(true), stop);
    window.document.addEventListener("visibilitychange", () => poll(), stop);
    return () => {
      clearInterval(timer);
      stop.abort();
    };
  }, [everyMs]);

  return {
    data: result.data,
    error: result.error,
    document,
    variables,
    outdated: result.operation !== undefined && result.operation.key !== createRequest(document, variables).key,
    refresh: () => setWanted(true),
  };
}
