import { useState } from "react";
import { type FragmentOf, graphql } from "../api/graphql";
import { count, duration, percent, second, straight, words } from "../format";
import { Icon } from "../ui/icon";
import { Status } from "../ui/state";
import { Meter } from "../ui/text";
import { Elapsed, useNow } from "../ui/time";
import { bakeMs, type Row, waveSummary, waveTone } from "./rollout";

export const WaveDetail = graphql(`
  fragment WaveDetail on RolloutWave {
    index state bakeMinutes bakeSeconds bakeEndsAt bakeRemainingSeconds startedAt completedAt
    instanceCounts { total healthy reverted }
    instances { instanceId status message }
  }
`);
type Wave = FragmentOf<typeof WaveDetail>;

const instancesAtFirst = 24;

export function Ladder({ waves, state }: { waves: readonly Wave[]; state: Row["state"] }) {
  const total = (some: readonly Wave[]) => some.reduce((sum, wave) => sum + (wave.instanceCounts?.total ?? 0), 0);
  return (
    <ol className="ladder">
      {waves.map((wave, at) => (
        <li key={wave.index} data-tone={waveTone(wave.state, state)}>
          <span className="ladder-mark" aria-hidden="true">
            {wave.index}
          </span>
          <div className="ladder-body">
            <div className="between">
              <div className="wrap">
                <h3>Wave {wave.index}</h3>
                <Status tone={waveTone(wave.state, state)}>{words(wave.state)}</Status>
              </div>
              <small>
                {total(waves) > 0 && `To ${percent(total(waves.slice(0, at + 1)) / total(waves))} · `}
                {waveSummary(wave)}
                {wave.startedAt && wave.completedAt && (
                  <>
                    {" · took "}
                    <Elapsed from={wave.startedAt} to={wave.completedAt} />
                  </>
                )}
              </small>
            </div>
            <Progress wave={wave} />
            <Instances of={wave.instances ?? []} />
          </div>
        </li>
      ))}
    </ol>
  );
}

function Progress({ wave }: { wave: Wave }) {
  const counts = wave.instanceCounts;
  if (wave.state === "BAKING") return <Bake wave={wave} />;
  if (!counts || (wave.state !== "DEPLOYING" && wave.state !== "ROLLING_BACK")) return null;
  const [done, word] = wave.state === "DEPLOYING" ? [counts.healthy, "healthy"] : [counts.reverted, "reverted"];
  return <Meter tone={waveTone(wave.state)} share={done / counts.total}>{`${done} of ${counts.total} ${word}`}</Meter>;
}

function Bake({ wave }: { wave: Wave }) {
  const now = useNow(second);
  const { bakeEndsAt, bakeRemainingSeconds } = wave;
  if (!bakeEndsAt && bakeRemainingSeconds === null) return null;
  const seconds = bakeEndsAt ? Math.ceil((Date.parse(bakeEndsAt) - now) / second) : (bakeRemainingSeconds ?? 0);
  const left = Math.max(0, seconds) * second;
  return (
    <Meter tone={bakeEndsAt ? "busy" : "held"} share={left > 0 ? 1 - left / bakeMs(wave) : 1}>
      {left > 0 ? `${duration(left)} of bake left${bakeEndsAt ? "" : ", paused"}` : "Bake over"}
    </Meter>
  );
}

function Instances({ of }: { of: NonNullable<Wave["instances"]> }) {
  const [all, setAll] = useState(false);
  const troubled = of.filter(({ status }) => waveTone(status) === "bad");
  // Those in trouble lead, so that they are never among the hidden.
  const ordered = [...troubled, ...of.filter(({ status }) => waveTone(status) !== "bad")];
  const shown = all ? ordered : ordered.slice(0, instancesAtFirst);
  return (
    <>
      <ul className="instances">
        {shown.map(({ instanceId, status }) => (
          <li key={instanceId} data-tone={waveTone(status)} title={words(status)}>
            <Icon name={waveTone(status)} />
            {instanceId}
            <span className="unseen">: {words(status)}</span>
          </li>
        ))}
      </ul>
      {shown.length < of.length && (
        <button type="button" onClick={() => setAll(true)}>
          Show all {count(of.length, "instance")}
        </button>
      )}
      {troubled.slice(0, instancesAtFirst).map(({ instanceId, status, message }) => (
        <p key={instanceId}>
          <code>{instanceId}</code> {straight(message ?? words(status))}
        </p>
      ))}
    </>
  );
}
