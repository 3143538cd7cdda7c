import { type ReactNode, useRef } from "react";
import type { Connection } from "../api/graphql";
import type { Part } from "../api/part";
import { useAddress } from "./address";
import { Loaded } from "./panel";

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** Figures and buttons line up on the right, and prose wraps. The header of buttons is for screen readers only. */
  kind?: "figure" | "prose" | "actions";
}

interface TableProps<Row> {
  rows: readonly Row[];
  columns: readonly Column<Row>[];
  keyOf(row: Row): string;
  empty?: ReactNode;
}

/** At phone width each row becomes a card, with the headers as its labels. */
export function Table<Row>({ rows, columns, keyOf, empty }: TableProps<Row>) {
  if (rows.length === 0) return empty;
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" data-kind={kind}>
                {kind === "actions" ? <span className="unseen">{header}</span> : header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} data-label={header} data-kind={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const byId = ({ id }: { id: string }): string => id;

/** The columns, without those that the page makes obvious. */
export function without<Row>(columns: readonly Column<Row>[], ...headers: string[]): Column<Row>[] {
  return columns.filter(({ header }) => !headers.includes(header));
}

interface PagedProps<Node> {
  part: Part<Connection<Node>>;
  /** The name of this list's cursor in the address. */
  cursor?: string;
  empty: ReactNode;
}

/** One page of a connection, with the way to the next and back. */
export function Paged<Node>(props: PagedProps<Node> & { children: (nodes: readonly Node[]) => ReactNode }) {
  const { part, cursor = "after", empty, children } = props;
  const { params, set } = useAddress();
  // Cursors only lead forward, so the way back is remembered.
  const cameFrom = useRef(new Map<string, string | undefined>());
  const here = params[cursor];
  const next = part.value?.pageInfo.hasNextPage ? part.value.pageInfo.endCursor : null;

  const forward = () => {
    if (!next || next === here) return;
    cameFrom.current.set(next, here);
    set({ [cursor]: next });
  };
  return (
    <>
      <Loaded part={part}>{({ nodes }) => (nodes.length > 0 ? children(nodes) : empty)}</Loaded>
      {(here || next) && (
        <div className="pager">
          <button type="button" disabled={!here} onClick={() => set({ [cursor]: cameFrom.current.get(here ?? "") })}>
            {here && !cameFrom.current.has(here) ? "First page" : "Previous"}
          </button>
          <button type="button" disabled={!next} onClick={forward}>
            Next
          </button>
        </div>
      )}
    </>
  );
}

export function PagedTable<Node>({ columns, keyOf, ...paged }: PagedProps<Node> & Omit<TableProps<Node>, "rows">) {
  return <Paged {...paged}>{(rows) => <Table rows={rows} columns={columns} keyOf={keyOf} />}</Paged>;
}
