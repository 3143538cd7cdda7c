import { Fragment, type ReactNode, useState } from "react";
import { jsonText } from "../api/digits";
import { percent, second, straight, visible, webAddress } from "../format";
import { Icon } from "./icon";
import type { Tone } from "./state";

export function Nothing() {
  return <span className="muted nothing">–</span>;
}

/** A cell's main text, with a quieter line below. */
export function Stacked({ children, below }: { children: ReactNode; below: ReactNode }) {
  return (
    <div className="stacked">
      <div>{children}</div>
      {below && <small>{below}</small>}
    </div>
  );
}

/** A reference that someone else stored. Only an http or https address becomes a link. */
export function Reference({ to, children }: { to: string | null | undefined; children?: ReactNode }) {
  if (!to) return children ?? <Nothing />;
  const address = webAddress(to);
  if (!address) return children ?? <code>{to}</code>;
  return (
    <a className="external" href={address} target="_blank" rel="noreferrer">
      {children ?? to}
      <Icon name="external" />
    </a>
  );
}

export function Copyable({ text, shown = text }: { text: string; shown?: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 2 * second);
  };
  return (
    <span className="copyable">
      <code>{shown}</code>
      {window.isSecureContext && (
        <button type="button" className="bare" aria-label={copied ? "Copied" : "Copy"} onClick={copy}>
          <Icon name={copied ? "check" : "copy"} />
        </button>
      )}
    </span>
  );
}

export function Code({ children }: { children: string }) {
  return <pre className="code">{children}</pre>;
}

export function Json({ value }: { value: unknown }) {
  return value === null || value === undefined ? <Nothing /> : <Code>{visible(jsonText(value, 2))}</Code>;
}

/** Named values. Those that are null, undefined or false are left out. */
export function Facts({ of, across }: { of: Record<string, ReactNode>; across?: boolean }) {
  const known = Object.entries(of).filter(([, value]) => value !== null && value !== undefined && value !== false);
  const Row = across ? "div" : Fragment;
  return (
    <dl className={across ? "facts-across" : "facts"}>
      {known.map(([name, value]) => (
        <Row key={name}>
          <dt>{name}</dt>
          <dd>{typeof value === "string" ? straight(value) : value}</dd>
        </Row>
      ))}
    </dl>
  );
}

/** A share from 0 to 1, as a bar beside its figure. */
export function Meter({ share, tone, children }: { share: number; tone?: Tone; children?: ReactNode }) {
  return (
    <span className="meter" data-tone={tone ?? (share >= 0.9 ? "warning" : "busy")}>
      <span className="meter-track" aria-hidden="true">
        <span style={{ width: percent(Math.min(1, Math.max(0, share))) }} />
      </span>
      <span className="figure">{children ?? percent(share)}</span>
    </span>
  );
}
