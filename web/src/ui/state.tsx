import type { ReactNode } from "react";
import { words } from "../format";
import { Icon } from "./icon";

/** Each tone has a shape of its own as well as a colour, and means the same in every service. */
export type Tone = "good" | "busy" | "waiting" | "held" | "undone" | "warning" | "bad" | "quiet" | "idle";

const statesByTone: [Tone, string][] = [
  ["good", "ACTIVE READY SUCCEEDED COMPLETED MERGED APPROVED PLACED_WARM PLACED_COLD PASSING HEALTHY APPLIED ALLOW"],
  ["good", "DELIVERED"],
  ["busy", "GRANTED RUNNING AUTHORIZED OPEN DEPLOYING BAKING"],
  ["waiting", "PENDING QUEUED WAITING AWAITING_APPROVAL REQUIRE_APPROVAL ACTION_REQUIRED"],
  ["held", "PAUSED DRAINING STOPPED"],
  ["undone", "ROLLING_BACK ROLLED_BACK REVERTED"],
  ["warning", "LOST INDETERMINATE EXPIRED CHANGES_REQUESTED PARTIALLY_SUCCEEDED NO_CAPACITY STALE NO_DATA"],
  [
    "bad",
    "FAILED FAILING HALTED DENIED DENY REVOKED REJECTED TIMED_OUT NO_ELIGIBLE_POOL BREACHED UNHEALTHY REVERT_FAILED",
  ],
  ["idle", "DRAFT COLD"],
];

const tones = new Map(statesByTone.flatMap(([tone, states]) => states.split(" ").map((state) => [state, tone])));

export function toneOf(state: string): Tone {
  return tones.get(state) ?? "quiet";
}

/** A state of any service. */
export function State({ of, pill }: { of: string; pill?: boolean }) {
  return (
    <Status tone={toneOf(of)} pill={pill}>
      {words(of)}
    </Status>
  );
}

export function Status({ tone, pill, children }: { tone: Tone; pill?: boolean; children: ReactNode }) {
  return (
    <span className={pill ? "status pill" : "status"} data-tone={tone}>
      <Icon name={tone} />
      {children}
    </span>
  );
}

/** A class or kind, as opposed to a state. */
export function Tag({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="tag" data-tone={tone}>
      {children}
    </span>
  );
}

interface NoticeProps {
  tone: Tone;
  title: ReactNode;
  tools?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, tools, children }: NoticeProps) {
  return (
    <div className="notice" data-tone={tone}>
      <Icon name={tone} />
      <div>
        <strong>{title}</strong>
        <div>{children}</div>
      </div>
      {tools}
    </div>
  );
}
