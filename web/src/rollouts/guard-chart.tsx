import { CartesianGrid, Line, LineChart, ReferenceDot, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { clock, moment, number } from "../format";
import { axis, grid, threshold, tooltip } from "../ui/chart";
import type { Guard } from "./guards";

const mostDots = 40;

export default function GuardChart({ guard: { name, min, max, readings } }: { guard: Guard }) {
  const points = (readings ?? []).map(({ at, value, verdict }) => ({ at: Date.parse(at), value, verdict }));
  const breaches = points.filter(({ verdict }) => verdict === "BREACHED");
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
        tickFormatter={clock}
        minTickGap={32}
        {...axis}
      />
      <YAxis width={48} domain={[min === null ? 0 : "auto", "auto"]} tickCount={4} tickFormatter={number} {...axis} />
      <Tooltip labelFormatter={(at) => moment(Number(at))} cursor={{ stroke: "var(--edge)" }} {...tooltip} />
      {min !== null && <ReferenceLine y={min} {...threshold(`Min ${number(min)}`)} />}
      {max !== null && <ReferenceLine y={max} {...threshold(`Max ${number(max)}`)} />}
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
