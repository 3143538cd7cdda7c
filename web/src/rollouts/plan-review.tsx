import { type FragmentOf, graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { ProposalChip, placeOf } from "../changes/proposal";
import { count, duration, exact, second, sentence, straight } from "../format";
import { Loaded } from "../ui/panel";
import { Ref } from "../ui/refs";
import { Notice } from "../ui/state";
import { Facts, Json } from "../ui/text";
import { GateList, GateVerdict } from "./gates";
import { RolloutRow, type Row, targetName, waveSummary } from "./rollout";

export const GuardRule = graphql(`
  fragment GuardRule on RolloutGuard { name min max query onBreach }
`);

const Query = graphql(
  `query RolloutPlanReview($id: ID!) {
    rollout(id: $id) {
      ...RolloutRow
      guardsJson
      trouble undoesId progressDeadlineSeconds
      history { nodes { toState reason } }
      previousTarget { releaseId assetReleaseId }
      lists: waves { instanceIds }
      guards { ...GuardRule }
      gates { ...GateVerdict }
      carried: changes { commit }
      origin: sourceRun { proposals(first: 5) { nodes { ...ProposalChip title state checks } } }
    }
  }`,
  [RolloutRow, GuardRule, GateVerdict, ProposalChip],
);

export function bounds({ min, max }: FragmentOf<typeof GuardRule>): string {
  if (min !== null && max !== null) return `from ${exact(min)} to ${exact(max)}`;
  return min !== null ? `at least ${exact(min)}` : `at most ${exact(max ?? 0)}`;
}

const Shipped = graphql(`
  query Shipped($productId: String!, $kind: RolloutKind!) {
    rollouts(filter: { productId: $productId, states: [COMPLETED], kinds: [$kind, ROLLBACK] }, first: 1) { nodes { id } }
  }
`);

/** A rollout that has not started takes its previous release from the last one to complete before it does. */
function NoWayBack({
  rollout: { productId, kind, startedAt },
}: {
  rollout: Pick<Row, "productId" | "kind" | "startedAt">;
}) {
  const { data } = useRead(Shipped, { productId, kind }, { pause: startedAt !== null });
  if (!startedAt && data?.rollouts?.nodes.length !== 0) return null;
  return (
    <Notice tone="warning" title="It has no release to roll back to">
      Its plan names none, and no rollout of {productId} has completed before it. A rollback needs a deployer that knows
      what to restore.
    </Notice>
  );
}

/** The whole plan, for whoever is about to approve or steer it. */
export function PlanReview({ id }: { id: string }) {
  return (
    <Loaded part={part(useRead(Query, { id }), "rollout")}>
      {({ trouble, waves, lists, guards, gates, carried, origin, ...rollout }) => {
        const changes = origin?.proposals?.nodes.map((proposal) => (
          <p key={proposal.id}>
            {proposal.title ?? placeOf(proposal)}{" "}
            <span className="muted">
              {`${proposal.state}, checks ${proposal.checks ?? "unknown"}`.toLowerCase().replaceAll("_", " ")}
            </span>
          </p>
        ));
        const planned = waves?.map((wave, at) => (
          <li key={wave.index}>
            {waveSummary(wave)}
            <small className="mono">{lists?.[at]?.instanceIds?.join(", ")}</small>
          </li>
        ));
        const rules = guards?.map((guard) => (
          <p key={guard.name}>
            {guard.name} {bounds(guard)}{" "}
            <span className="muted">or it {guard.onBreach === "HALT" ? "halts" : "rolls back"}</span>
            <small className="mono"> {guard.query ? straight(guard.query) : "Reported by the deployer"}</small>
          </p>
        ));
        return (
          <>
            {trouble && <Notice tone="bad" title={sentence(trouble)} />}
            {!rollout.previousTarget && <NoWayBack rollout={rollout} />}
            <Facts
              of={{
                Ships: rollout.target?.releaseId ? <code>{rollout.target.releaseId}</code> : targetName(rollout.target),
                Undoes: rollout.undoesId && <Ref kind="rollout" id={rollout.undoesId} />,
                "Rolls back to": rollout.previousTarget && targetName(rollout.previousTarget),
                Change: changes?.length ? changes : null,
                Carries: carried?.length ? count(carried.length, "commit") : null,
                Gates: gates?.length ? <GateList gates={gates} /> : null,
                "Planned by": rollout.requestedBy,
                "Their reason": rollout.history?.nodes.find(({ toState }) => toState === "AWAITING_APPROVAL")?.reason,
                Deadline:
                  rollout.progressDeadlineSeconds &&
                  `${duration(rollout.progressDeadlineSeconds * second)} without progress`,
                Waves: (
                  <ol className="numbered" start={0}>
                    {planned}
                  </ol>
                ),
                Guards: rules ? (
                  rules.length > 0 ? (
                    rules
                  ) : (
                    "None: each wave passes on its bake time alone"
                  )
                ) : (
                  <Json value={rollout.guardsJson} />
                ),
              }}
            />
          </>
        );
      }}
    </Loaded>
  );
}
