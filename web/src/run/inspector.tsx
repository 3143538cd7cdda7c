import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { LeaseFacts, leaseActions } from "../capacity/lease";
import { PipelineFacts } from "../changes/pipeline";
import { ProposalFacts } from "../changes/proposal";
import { Candidates, PlacementFacts } from "../compute/placement";
import { rolloutActions } from "../rollouts/commands";
import { PlanReview } from "../rollouts/plan-review";
import { CallFacts, callActions } from "../tools/call";
import { RowActions } from "../ui/actions";
import { pageOf } from "../ui/refs";
import type { Step } from "./steps";

/** What an open step shows, with the actions that its state asks for. */
export function Inspector({ step }: { step: Step }) {
  const { noun, facts, actions } = contentOf(step);
  return (
    <div className="inspector">
      <div className="column">{facts}</div>
      <div className="tools">
        {actions}
        <Link className="button" {...pageOf({ kind: step.kind === "wave" ? "rollout" : step.kind, id: step.of.id })}>
          Open {noun}
        </Link>
      </div>
    </div>
  );
}

function contentOf({ kind, of }: Step): { noun: string; facts: ReactNode; actions?: ReactNode } {
  switch (kind) {
    case "lease":
      return {
        noun: "lease",
        facts: <LeaseFacts lease={of} />,
        actions: !of.releasedAt && <RowActions {...leaseActions(of)} />,
      };
    case "placement":
      return {
        noun: "placement",
        facts: of.candidates ? <Candidates of={of.candidates} /> : <PlacementFacts placement={of} />,
      };
    case "call":
      return { noun: "call", facts: <CallFacts call={of} />, actions: <RowActions {...callActions(of, "next")} /> };
    case "proposal":
      return { noun: "proposal", facts: <ProposalFacts proposal={of} /> };
    case "pipelineRun":
      return { noun: "pipeline run", facts: <PipelineFacts pipeline={of} /> };
    case "rollout":
    case "wave":
      return {
        noun: "rollout",
        facts: <PlanReview id={of.id} />,
        actions: <RowActions {...rolloutActions(of, "next")} />,
      };
  }
}
