import { CartesianGrid, Line, LineChart, ReferenceDot, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { clock, dayAndClock, exact, hour, moment } from "../format";
import { axis, grid, threshold, tooltip } from "../ui/chart";
import type { Guard } from "./guard";
import type { Wave } from "./rollout";

const mostDots = 40;
/** The share of the width that the name of a wave needs. */
const nameShare = 0.18;

export default function GuardChart({ guard, waves }: { guard: Guard; waves: readonly Wave[] }) {
  const { name, min, max, readings } = guard;
  const points = (readings ?? []).map(({ at, value, verdict }) => ({ at: Date.parse(at), value, verdict }));
  const breaches = points.filter(({ verdict }) => verdict === "BREACHED");
  const from = Math.min(...points.map(({ at }) => at));
  const to = Math.max(...points.map(({ at }) => at));
  const starts = waves.flatMap(({ index, startedAt }) => (startedAt ? { index, at: Date.parse(startedAt) } : []));
  return (
    <LineChart
      responsive
      width="100%"
      height="100%"
      data={points}
      margin={{ top: 18, right: 8 }}
      aria-label={`Readings of ${name}`}
    >
      <CartesianGrid {...grid} />
      <XAxis
        dataKey="at"
        type="number"
        domain={["dataMin", "dataMax"]}
        tickFormatter={to - from > 12 * hour ? dayAndClock : clock}
        minTickGap={32}
        {...axis}
      />
      <YAxis
        width="auto"
        domain={[min === null ? 0 : "auto", "auto"]}
        tickCount={4}
        niceTicks="snap125"
        tickFormatter={(tick: number) => exact(Number(tick.toPrecision(12)))}
        {...axis}
      />
      <Tooltip labelFormatter={(at) => moment(Number(at))} cursor={{ stroke: "var(--edge)" }} {...tooltip} />
      {starts.map(({ index, at }, order) => {
        const fits = Math.min(to, starts[order + 1]?.at ?? to) - at >= nameShare * (to - from);
        const label = { value: `Wave ${index}`, position: "top", textAnchor: "start", ...axis.tick } as const;
        return <ReferenceLine key={index} x={at} stroke="var(--edge)" label={fits && label} />;
      })}
      {min !== null && <ReferenceLine y={min} {...threshold(`Min ${exact(min)}`)} />}
      {max !== null && <ReferenceLine y={max} {...threshold(`Max ${exact(max)}`)} />}
      <Line
        dataKey="value"
        name={name}
        stroke="var(--busy-fill)"
        strokeWidth={1.75}
        dot={points.length <= mostDots && { r: 2, fill: "var(--busy-fill)" }}
        isAnimationActive={false}
      />
      {breaches.map(({ at, value }) => (
        <ReferenceDot key={at} x={at} y={value ?? 0} r={4.5} fill="var(--bad-fill)" stroke="var(--surface)" />
      ))}
    </LineChart>
  );
}
