import { Link, type LinkProps } from "@tanstack/react-router";
import { type ReactNode, use, useEffect } from "react";
import { stringifyDocument } from "urql";
import { LostContext } from "../api/feeds";
import type { Part } from "../api/part";
import type { Asked } from "../api/read";
import { duration, second } from "../format";
import { graphiqlLink } from "../graphiql/link";
import { Icon } from "./icon";
import { Empty, Loaded } from "./panel";
import { Notice } from "./state";
import { useNow } from "./time";

export interface Place {
  label: string;
  to: NonNullable<LinkProps["to"]>;
}

interface PageProps {
  title: string;
  /** The list that this page is one item of. */
  parent?: Place;
  /** Beside the title. */
  badge?: ReactNode;
  /** Below the title. */
  summary?: ReactNode;
  actions?: ReactNode;
  tabs?: readonly Place[];
  /** The operations behind the page. */
  asked: readonly (Asked & { outdated?: boolean; staleSince?: number })[];
  children: ReactNode;
}

export function Page({ title, parent, badge, summary, actions, tabs, asked, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · rungraph`;
    return () => {
      document.title = "rungraph";
    };
  }, [title]);
  return (
    <div className="page" data-outdated={asked.some(({ outdated }) => outdated)}>
      <header className="page-head">
        <div>
          {parent && (
            <Link className="parent" to={parent.to}>
              {parent.label}
              <Icon name="right" />
            </Link>
          )}
          <div className="title">
            <h1>{title}</h1>
            {badge}
          </div>
          {summary && <div className="summary">{summary}</div>}
        </div>
        <div className="tools">
          {actions}
          {asked.length > 0 && (
            <a className="button quiet graphiql" href={linkTo(asked)} target="_blank" rel="noreferrer">
              <Icon name="code" />
              Open in GraphiQL
            </a>
          )}
        </div>
      </header>
      {tabs && (
        <nav className="tabs" aria-label={title}>
          {tabs.map(({ label, to }) => (
            <Link key={to} to={to} activeOptions={{ exact: true, includeSearch: false }}>
              {label}
            </Link>
          ))}
        </nav>
      )}
      <Stale since={asked.map(({ staleSince }) => staleSince)} />
      {children}
    </div>
  );
}

/** Says how old the page is, while a feed is cut off or a read fails. */
function Stale({ since }: { since: readonly (number | undefined)[] }) {
  const lost = Object.entries(use(LostContext)).filter(([, at]) => at !== undefined);
  const failed = since.filter((at) => at !== undefined);
  const oldest = Math.min(...(lost.length > 0 ? lost.map(([, at]) => at ?? 0) : failed));
  const now = useNow();
  if (lost.length + failed.length === 0) return null;
  const [only] = lost.length === 1 ? lost : [];
  return (
    <div role="status">
      <Notice tone="warning" title="Not up to date">
        {only ? `The ${only[0]} service` : "The server"} does not answer. What you see is{" "}
        {duration(Math.max(second, now - oldest))} old, and will catch up by itself.
      </Notice>
    </div>
  );
}

function linkTo(asked: readonly Asked[]): string {
  const definitions = asked.flatMap(({ document }) =>
    document.definitions.map((definition) => stringifyDocument({ ...document, definitions: [definition] })),
  );
  const variables = Object.fromEntries(asked.flatMap((one) => Object.entries(one.variables ?? {})));
  return graphiqlLink([...new Set(definitions)].join("\n\n"), variables);
}

interface AbsentProps extends Pick<PageProps, "parent" | "asked"> {
  noun: string;
  part: Part<unknown>;
  /** What else could explain a missing object, such as retention. */
  children?: ReactNode;
}

/** The page of one object, for as long as there is no object to show. */
export function Absent({ noun, part, children, ...page }: AbsentProps) {
  const missing = (
    <Empty icon="search" title="Not found">
      This tenant has no {noun.toLowerCase()} with that id. {children}
    </Empty>
  );
  return (
    <Page title={noun} {...page}>
      <div className="panel">
        <Loaded part={part} missing={missing}>
          {() => null}
        </Loaded>
      </div>
    </Page>
  );
}

/** A wide column, and a narrow one for facts and history. */
export function Split({ aside, children }: { aside: ReactNode; children: ReactNode }) {
  return (
    <div className="split">
      <div className="column">{children}</div>
      <div className="column">{aside}</div>
    </div>
  );
}
