import { type FragmentOf, graphql } from "../api/graphql";
import { part } from "../api/part";
import { useRead } from "../api/read";
import { ProposalChip, placeOf } from "../changes/proposal";
import { count, number, sentence } from "../format";
import { Loaded } from "../ui/panel";
import { Notice } from "../ui/state";
import { Facts, Json } from "../ui/text";
import { GateList, GateVerdict } from "./gates";
import { RolloutRow, targetName, waveSummary } from "./rollout";

export const GuardRule = graphql(`
  fragment GuardRule on RolloutGuard { name min max query onBreach }
`);

const Query = graphql(
  `query RolloutPlanReview($id: ID!) {
    rollout(id: $id) {
      ...RolloutRow
      guardsJson
      halt { message }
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
  if (min !== null && max !== null) return `from ${number(min)} to ${number(max)}`;
  return min !== null ? `at least ${number(min)}` : `at most ${number(max ?? 0)}`;
}

/** The whole plan, for whoever is about to approve or steer it. */
export function PlanReview({ id }: { id: string }) {
  return (
    <Loaded part={part(useRead(Query, { id }), "rollout")}>
      {({ halt, waves, lists, guards, gates, carried, origin, ...rollout }) => {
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
          </p>
        ));
        return (
          <>
            {halt && <Notice tone="bad" title={sentence(halt.message)} />}
            <Facts
              of={{
                Ships: rollout.target?.releaseId ? <code>{rollout.target.releaseId}</code> : targetName(rollout.target),
                "Rolls back to": rollout.previousTarget && targetName(rollout.previousTarget),
                Change: changes?.length ? changes : null,
                Carries: carried?.length ? count(carried.length, "commit") : null,
                Gates: gates?.length ? <GateList gates={gates} /> : null,
                "Planned by": rollout.requestedBy,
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
