import { type FragmentOf, graphql, More } from "../api/graphql";
import { count, duration, second, shortId, words } from "../format";
import { Icon } from "../ui/icon";
import type { Place } from "../ui/page";
import { Ref } from "../ui/refs";
import { State, toneOf } from "../ui/state";
import type { Column } from "../ui/table";
import { Nothing, Stacked } from "../ui/text";
import { Ago, Elapsed } from "../ui/time";

export const board: Place = { label: "Rollouts", to: "/rollouts" };

export const RolloutChip = graphql(`
  fragment RolloutChip on Rollout { id productId state }
`);

export const RolloutRow = graphql(
  `fragment RolloutRow on Rollout {
    ...RolloutChip
    kind currentWave requestedBy plannedAt startedAt completedAt
    target { releaseId assetReleaseId }
    sourceRun { id }
    waves { index state bakeMinutes bakeSeconds startedAt completedAt instanceCounts { total healthy reverted } }
  }`,
  [RolloutChip],
);
export type Row = FragmentOf<typeof RolloutRow>;
export type Wave = NonNullable<Row["waves"]>[number];

export const RolloutPage = graphql(
  `fragment RolloutPage on RolloutConnection { nodes { ...RolloutRow } pageInfo { ...More } }`,
  [RolloutRow, More],
);

export const finished = ["COMPLETED", "ROLLED_BACK", "ABORTED", "REJECTED"] as const;

export function targetName(target: Row["target"]): string {
  if (target?.assetReleaseId) return target.assetReleaseId;
  return target?.releaseId ? `release ${shortId(target.releaseId)}` : "an unknown release";
}

export function bakeMs({ bakeSeconds, bakeMinutes }: Pick<Wave, "bakeSeconds" | "bakeMinutes">): number {
  return (bakeSeconds ?? bakeMinutes * 60) * second;
}

export function waveSummary(wave: Wave): string {
  const bake = bakeMs(wave) > 0 ? `bake ${duration(bakeMs(wave))}` : "no bake";
  return wave.instanceCounts ? `${count(wave.instanceCounts.total, "instance")} · ${bake}` : bake;
}

export function RolloutChips({ of }: { of: readonly FragmentOf<typeof RolloutChip>[] | undefined }) {
  if (!of?.length) return <Nothing />;
  return of.map(({ id, productId, state }) => (
    <p key={id} className="wrap">
      <Ref kind="rollout" id={id}>
        {productId}
      </Ref>
      <State of={state} />
    </p>
  ));
}

const mostStepsWithIcons = 10;

/** The waves in a row, each in its state. */
export function WaveSteps({ of: { waves, state: standing } }: { of: Pick<Row, "waves" | "state"> }) {
  if (!waves) return <Nothing />;
  const label = waves.map(({ index, state }) => `Wave ${index}: ${words(state).toLowerCase()}`);
  return (
    <span className="wave-steps" role="img" aria-label={label.join(", ")}>
      {waves.map(({ index, state }, at) => (
        <span key={index} data-tone={waveTone(state, standing)} title={label[at]}>
          {waves.length <= mostStepsWithIcons && <Icon name={waveTone(state, standing)} />}
        </span>
      ))}
    </span>
  );
}

/** A pending wave waits for its turn, not for a person, so it asks for no attention. A paused one does not move. */
export function waveTone(state: string, rollout?: Row["state"]) {
  const tone = state === "PENDING" ? "idle" : toneOf(state);
  return tone === "busy" && rollout === "PAUSED" ? "held" : tone;
}

export const rolloutColumns: Column<Row>[] = [
  {
    header: "Rollout",
    cell: ({ id, productId, kind, target }) => (
      <Stacked below={`${kind === "ROLLBACK" ? "Back to " : ""}${targetName(target)}`}>
        <Ref kind="rollout" id={id}>
          {productId}
        </Ref>
      </Stacked>
    ),
  },
  { header: "State", cell: ({ state }) => <State of={state} /> },
  { header: "Waves", cell: (rollout) => <WaveSteps of={rollout} /> },
  { header: "Run", cell: ({ id, sourceRun }) => <Ref kind="run" id={sourceRun?.id} focus={id} /> },
  { header: "Planned by", cell: ({ requestedBy }) => requestedBy },
  { header: "Started", kind: "figure", cell: ({ startedAt }) => <Ago at={startedAt} /> },
  {
    header: "Took",
    kind: "figure",
    cell: ({ startedAt, completedAt }) => <Elapsed from={startedAt} to={completedAt} />,
  },
];
