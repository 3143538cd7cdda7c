import type { StreamState } from "../api/follow";
import { duration, second, sentence } from "../format";
import { Status } from "../ui/state";
import { useNow } from "../ui/time";
import type { Standing } from "./commands";

export function Live({ state }: { state: StreamState }) {
  return (
    <span className="live" role="status">
      {state === "live" && (
        <>
          <span className="live-dot" />
          Live
        </>
      )}
      {state === "reconnecting" && <Status tone="warning">Reconnecting</Status>}
    </span>
  );
}

export function Countdown({ to }: { to: string }) {
  const left = Date.parse(to) - useNow(second);
  return <span className="figure">{duration(Math.ceil(left / second) * second)}</span>;
}

/** Why a rollout stopped, or else what it is waiting for. */
export function Situation({ rollout: { trouble, waitingFor, currentWave } }: { rollout: Standing }) {
  if (trouble) return sentence(trouble);
  if (waitingFor?.reason !== "BAKE" || !waitingFor.until) return sentence(waitingFor?.message ?? "");
  return (
    <>
      Wave {currentWave} is baking, with <Countdown to={waitingFor.until} /> to go
    </>
  );
}
