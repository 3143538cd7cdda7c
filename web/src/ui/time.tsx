import { useEffect, useState } from "react";
import { duration, moment, relative, second } from "../format";
import { Nothing } from "./text";

/** The present, renewed at an interval. */
export function useNow(everyMs = 5 * second): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function Ago({ at }: { at: string | null | undefined }) {
  const now = useNow();
  if (!at) return <Nothing />;
  return (
    <time dateTime={at} title={moment(Date.parse(at))}>
      {relative(Date.parse(at), now)}
    </time>
  );
}

export function When({ at }: { at: string | null | undefined }) {
  return at ? <time dateTime={at}>{moment(Date.parse(at))}</time> : <Nothing />;
}

/** The time from one moment to another, or until now if there is no end yet. */
export function Elapsed({ from, to }: { from: string | null | undefined; to?: string | null }) {
  const now = useNow();
  if (!from) return <Nothing />;
  return <span className="figure">{duration((to ? Date.parse(to) : now) - Date.parse(from))}</span>;
}
