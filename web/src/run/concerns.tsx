import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { leaseActions } from "../capacity/lease";
import { placeOf } from "../changes/proposal";
import { count, sentence } from "../format";
import { rolloutActions } from "../rollouts/commands";
import { targetName } from "../rollouts/rollout";
import { callActions } from "../tools/call";
import { RowActions } from "../ui/actions";
import { pageOf } from "../ui/refs";
import { Notice, type Tone } from "../ui/state";
import type { Step } from "./steps";

interface Concern {
  tone: Tone;
  title: string;
  detail: string | undefined;
  action: ReactNode;
}

const mostShown = 4;
const urgency: Tone[] = ["bad", "warning", "held", "waiting"];

/** What in this run waits for a person, worst first, each with its action. */
export function Concerns({ steps }: { steps: readonly Step[] }) {
  const concerns = steps
    .flatMap((step) => {
      const concern = concernOf(step);
      return concern ? { id: step.id, ...concern } : [];
    })
    .sort((a, b) => urgency.indexOf(a.tone) - urgency.indexOf(b.tone));
  if (concerns.length === 0) return null;
  return (
    <section className="run-concerns" aria-label="Needs attention">
      {concerns.slice(0, mostShown).map(({ id, tone, title, detail, action }) => (
        <Notice key={id} tone={tone} title={title} tools={action}>
          {detail && sentence(detail)}
        </Notice>
      ))}
      {concerns.length > mostShown && (
        <small>And {count(concerns.length - mostShown, "more step")} on the timeline.</small>
      )}
    </section>
  );
}

function concernOf({ kind, of }: Step): Concern | undefined {
  if (kind === "lease" && of.state === "PENDING") {
    const action = <RowActions {...leaseActions(of)} />;
    return { tone: "waiting", title: `It is queued for ${of.poolId}`, detail: of.wait?.blockers?.[0]?.message, action };
  }
  if (kind === "call") {
    const action = <RowActions {...callActions(of, "next")} />;
    if (of.state === "AWAITING_APPROVAL") {
      const detail = of.policyDecision?.explanation;
      return { tone: "waiting", title: `Its call to ${of.toolId} awaits approval`, detail, action };
    }
    if (of.state === "INDETERMINATE") {
      const detail = "Look in the other system, and record what happened";
      return { tone: "warning", title: `Its call to ${of.toolId} may or may not have taken effect`, detail, action };
    }
  }
  if (kind === "proposal" && of.checks === "FAILING" && of.state !== "MERGED" && of.state !== "CLOSED") {
    const action = (
      <Link className="button" {...pageOf({ kind, id: of.id })}>
        See the checks
      </Link>
    );
    return { tone: "bad", title: "The checks of its change are failing", detail: placeOf(of), action };
  }
  if (kind === "rollout") {
    const concern = (tone: Tone, standing: string): Concern => ({
      tone,
      title: `Its rollout of ${of.productId} ${standing}`,
      detail: of.trouble ?? of.waitingFor?.message ?? `Ships ${targetName(of.target)}`,
      action: <RowActions {...rolloutActions(of, "next")} />,
    });
    if (of.trouble) return concern("bad", "is in trouble");
    if (of.state === "PAUSED") return concern("held", "is paused");
    if (of.state === "AWAITING_APPROVAL") return concern("waiting", "awaits approval");
    if (of.state === "APPROVED") return concern("waiting", "has not started");
  }
}
