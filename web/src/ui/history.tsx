import { type FragmentOf, graphql, More } from "../api/graphql";
import type { Part } from "../api/part";
import { deed, sentence, shortId, straight } from "../format";
import { Empty, Panel } from "./panel";
import { State } from "./state";
import { Paged } from "./table";
import { Ago } from "./time";

export const HistoryPage = graphql(
  `fragment HistoryPage on HistoryEntryConnection {
    nodes { id at actor action toState reason detail }
    pageInfo { ...More }
  }`,
  [More],
);

/** Who changed an object, when and why. Its cursor in the address is `history`. */
export function History({ part, title = "History" }: { part: Part<FragmentOf<typeof HistoryPage>>; title?: string }) {
  const empty = <Empty title="No history">Changes that another application made are not recorded here.</Empty>;
  return (
    <Panel title={title}>
      <Paged part={part} cursor="history" empty={empty}>
        {(entries) => (
          <ol className="feed">
            {entries.map((entry) => (
              <li key={entry.id}>
                <div className="feed-head">
                  {entry.toState ? <State of={entry.toState} /> : <strong>{deed(entry.action)}</strong>}
                  <span className="muted" title={entry.actor}>
                    by {entry.actor.split(":").map(shortId).join(":")}
                  </span>
                  <Ago at={entry.at} />
                </div>
                {entry.detail && (
                  <p>{entry.action.startsWith("fail") ? straight(entry.detail) : sentence(entry.detail)}</p>
                )}
                {entry.reason && <blockquote>{entry.reason}</blockquote>}
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </Panel>
  );
}
