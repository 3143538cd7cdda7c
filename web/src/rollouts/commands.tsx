import { type Command, command, commandOn } from "../api/command";
import { Available, type FragmentOf, graphql, Refusal } from "../api/graphql";
import { Ref } from "../ui/refs";
import { PlanReview } from "./plan-review";
import { RolloutRow } from "./rollout";

/** What it takes to judge a rollout and act on it. */
export const RolloutStanding = graphql(
  `fragment RolloutStanding on Rollout {
    ...RolloutRow
    waitingFor { reason message until blockedBy { id } }
    halt { message at }
    trouble
    availableActions { ...Available }
  }`,
  [RolloutRow, Available],
);
export type Standing = FragmentOf<typeof RolloutStanding>;

const Approve = graphql(
  `mutation RolloutApprove($id: ID!, $reason: String) {
    result: rolloutApprove(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Reject = graphql(
  `mutation RolloutReject($id: ID!, $reason: String) {
    result: rolloutReject(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Start = graphql(
  `mutation RolloutStart($id: ID!, $reason: String) {
    result: rolloutStart(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Pause = graphql(
  `mutation RolloutPause($id: ID!, $reason: String) {
    result: rolloutPause(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Resume = graphql(
  `mutation RolloutResume($id: ID!, $reason: String) {
    result: rolloutResume(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const RollBack = graphql(
  `mutation RolloutRollBack($id: ID!, $reason: String) {
    result: rolloutRollBack(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Abort = graphql(
  `mutation RolloutAbort($id: ID!, $reason: String) {
    result: rolloutAbort(id: $id, reason: $reason) { userErrors { ...Refusal } }
  }`,
  [Refusal],
);

const Undo = graphql(
  `mutation RolloutUndo($id: ID!, $reason: String, $idempotencyKey: String) {
    result: rolloutUndo(id: $id, reason: $reason, idempotencyKey: $idempotencyKey) {
      rollout { id } userErrors { ...Refusal }
    }
  }`,
  [Refusal],
);

function rolloutCommands(id: string) {
  return {
    approve: commandOn(id, Approve, {
      label: "Approve",
      effect: "An operator can then start it, with exactly this plan.",
      done: "Rollout approved",
      emphasis: "primary",
    }),
    reject: commandOn(id, Reject, {
      label: "Reject",
      effect: "It never starts.",
      done: "Rollout rejected",
      emphasis: "danger",
    }),
    start: commandOn(id, Start, {
      label: "Start",
      effect: "The first wave goes to the deployer now.",
      done: "Rollout started",
      emphasis: "primary",
    }),
    pause: commandOn(id, Pause, {
      label: "Pause",
      effect: "The bake and the deadline stand still until someone resumes it.",
      done: "Rollout paused",
    }),
    resume: commandOn(id, Resume, {
      label: "Resume",
      effect: "It goes on. A failed wave deploys its unhealthy instances again, and bakes anew.",
      done: "Rollout resumed",
    }),
    rollBack: commandOn(id, RollBack, {
      label: "Roll back",
      effect: "The deployer reverts every wave that began, last first.",
      done: "Rolling back",
      emphasis: "danger",
    }),
    abort: commandOn(id, Abort, {
      label: "Abort",
      effect: "It ends for good, and nothing is reverted: the instances stay as they are.",
      done: "Rollout aborted",
      emphasis: "danger",
    }),
    undo: command(
      Undo,
      ({ reason, idempotencyKey }) => ({ id, reason, idempotencyKey }),
      {
        label: "Undo",
        effect: "Plans a new rollout of the previous release, through these waves in reverse.",
        done: "Rollback planned",
        emphasis: "danger",
      },
      ({ rollout }) => (
        <p>
          Rollback <Ref kind="rollout" id={rollout?.id} /> is planned. It needs someone else's approval.
        </p>
      ),
    ),
  };
}

/** Every action on a rollout, or with "next" only those that its state asks for. */
export function rolloutActions(rollout: Standing, which: "all" | "next") {
  const all = rolloutCommands(rollout.id);
  const next: Partial<Record<Standing["state"], Command[]>> = {
    AWAITING_APPROVAL: [all.approve, all.reject],
    APPROVED: [all.start],
    RUNNING: [all.pause],
    PAUSED: [all.resume, all.rollBack],
    HALTED: [all.resume, all.rollBack],
  };
  return {
    available: rollout.availableActions,
    commands: which === "all" ? Object.values(all) : (next[rollout.state] ?? []),
    subject: rollout.productId,
    review: <PlanReview id={rollout.id} />,
  };
}
