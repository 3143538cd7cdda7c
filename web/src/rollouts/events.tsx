import { useRef, useState } from "react";
import { type FragmentOf, graphql } from "../api/graphql";
import { useStream } from "../api/stream";
import { count, sentence } from "../format";
import { Icon } from "../ui/icon";
import { Empty } from "../ui/panel";
import { toneOf } from "../ui/state";
import { Ago } from "../ui/time";

export const EventRow = graphql(`
  fragment EventRow on RolloutEvent { sequence at kind actor message }
`);
type RolloutEvent = FragmentOf<typeof EventRow>;

const Progress = graphql(
  `subscription RolloutProgress($id: ID!, $afterSequence: Int) {
    rolloutProgress(id: $id, afterSequence: $afterSequence) { event { ...EventRow } rollout { lastSequence } }
  }`,
  [EventRow],
);

const mostEvents = 200;

/** Follows a rollout from now on. After a lost connection it resumes behind the last event seen. */
export function useProgress(id: string, onChange: () => void) {
  const [events, setEvents] = useState<readonly RolloutEvent[]>([]);
  const seen = useRef<number>(null);
  const state = useStream(
    Progress,
    () => ({ id, afterSequence: seen.current }),
    ({ rolloutProgress }) => {
      const { event, rollout } = rolloutProgress ?? {};
      seen.current = event?.sequence ?? seen.current ?? rollout?.lastSequence ?? null;
      if (event) setEvents((earlier) => [event, ...earlier].slice(0, mostEvents));
      onChange();
    },
  );
  return { state, events };
}

/** Readings that follow each other make one line: the charts show their values. */
function foldReadings(events: readonly RolloutEvent[]) {
  const lines: (RolloutEvent & { readings: number })[] = [];
  for (const event of events) {
    const last = lines.at(-1);
    if (event.kind === "GUARD_READ" && last?.kind === "GUARD_READ") last.readings++;
    else lines.push({ ...event, readings: 1 });
  }
  return lines;
}

/** Newest first, and each once: the stream and the query overlap. */
export function Events({ of }: { of: readonly RolloutEvent[] }) {
  const events = [...new Map(of.map((event) => [event.sequence, event])).values()].sort(
    (a, b) => b.sequence - a.sequence,
  );
  if (events.length === 0) return <Empty title="No events">Another application wrote this rollout.</Empty>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so a keyboard must reach it
    <ol className="events" tabIndex={0} aria-label="Events, newest first">
      {foldReadings(events).map(({ sequence, at, kind, actor, message, readings }) => {
        const routine = kind === "GUARD_READ" || kind === "INSTANCE_REPORTED";
        const tone = toneOf(kind.replace(/^WAVE_/, "").replace(/^(STARTED|RESUMED)$/, "RUNNING"));
        return (
          <li key={sequence} value={sequence} data-tone={tone} data-routine={routine} title={`By ${actor}`}>
            {routine ? <span /> : <Icon name={tone} />}
            <span>{readings > 1 ? count(readings, "guard reading") : sentence(message)}</span>
            <Ago at={at} />
          </li>
        );
      })}
    </ol>
  );
}
