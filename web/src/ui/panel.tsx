import { type ReactNode, useId } from "react";
import { type Failure, headline, notRunning, type Part } from "../api/part";
import { refreshAll } from "../api/read";
import { plain, sentence } from "../format";
import { Icon, type IconName } from "./icon";

interface PanelProps {
  title: string;
  /** A few quiet words beside the title. */
  note?: ReactNode;
  tools?: ReactNode;
  /** Tables and lists reach the panel's edges; anything else wants this. */
  padded?: boolean;
  children: ReactNode;
}

export function Panel({ title, note, tools, padded, children }: PanelProps) {
  const heading = useId();
  return (
    <section className="panel" aria-labelledby={heading}>
      <header>
        <h2 id={heading}>{title}</h2>
        {note && <span className="muted">{note}</span>}
        {tools && <div className="tools">{tools}</div>}
      </header>
      {padded ? <div className="padded">{children}</div> : children}
    </section>
  );
}

interface LoadedProps<Value> {
  part: Part<Value>;
  /** Shown when the answer is null with no error. */
  missing?: ReactNode;
  children: (value: Value) => ReactNode;
}

/** Shows part of an answer, or else says which it is: still loading, unavailable, or not there. */
export function Loaded<Value>({ part, missing, children }: LoadedProps<Value>) {
  if (part.loading) return <Loading />;
  if (part.failure) return <Unavailable failure={part.failure} />;
  if (part.value === null) return missing ?? <Empty title="Not recorded">This database does not hold it.</Empty>;
  return (
    <>
      <Gaps failures={part.gaps} />
      {children(part.value)}
    </>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading" aria-busy="true">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Unavailable({ failure }: { failure: Failure }) {
  if (failure === notRunning) {
    return <Empty title="Not running here">This deployment's graph leaves out the service that this part needs.</Empty>;
  }
  return (
    <div className="blank" data-tone="warning" role="status">
      <Icon name="warning" />
      <strong>
        {failure.outage ? headline(failure) : failure.refused ? "This cannot be asked" : "This could not be read"}
      </strong>
      <p>
        {failure.outage
          ? "What belongs here is unknown until it answers again."
          : plain(failure.message.replace(/^(input|filter)\./, ""))}
      </p>
      <button type="button" onClick={refreshAll}>
        Try again
      </button>
    </div>
  );
}

export function Gaps({ failures }: { failures: Failure[] }) {
  return failures.map((failure) => (
    <p key={headline(failure)} className="gap" data-tone="warning" role="status">
      <Icon name="warning" />
      {sentence(headline(failure))}, so some of this is missing.
    </p>
  ));
}

export function Empty({ icon, title, children }: { icon?: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="blank">
      {icon && <Icon name={icon} />}
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
