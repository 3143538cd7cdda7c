import { type FragmentOf, graphql } from "../api/graphql";
import { useStream } from "../api/stream";
import { count, sentence, straight } from "../format";
import { Icon } from "../ui/icon";
import { Empty } from "../ui/panel";
import { toneOf } from "../ui/state";
import { Ago } from "../ui/time";

export const EventRow = graphql(`
  fragment EventRow on RolloutEvent { sequence at kind actor message }
`);
type RolloutEvent = FragmentOf<typeof EventRow>;

const Progress = graphql(`
  subscription RolloutProgress($id: ID!) { rolloutProgress(id: $id) { event { sequence } } }
`);

/** Tells of a rollout's readings and reports, which are not in the feed. The snapshot at the start covers a lost connection. */
export function useProgress(id: string, onChange: () => void) {
  return useStream(Progress, () => ({ id }), onChange);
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

export function Events({ of: events }: { of: readonly RolloutEvent[] }) {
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
            <span>
              {readings > 1 ? count(readings, "guard reading") : routine ? straight(message) : sentence(message)}
            </span>
            <Ago at={at} />
          </li>
        );
      })}
    </ol>
  );
}
