import { Bar, BarChart, CartesianGrid, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { number } from "../format";
import { axis, grid, threshold, tooltip, utcDay } from "../ui/chart";

export default function UsageChart({ points, limit }: { points: { day: string; minutes: number }[]; limit?: number }) {
  const data = points.map(({ day, minutes }) => ({ day: utcDay(Date.parse(day)), minutes }));
  // A quota far above any day's use would flatten the bars, so it is named at the top instead.
  const far = limit !== undefined && limit > 5 * Math.max(...points.map(({ minutes }) => minutes));
  return (
    <BarChart responsive width="100%" height="100%" data={data} margin={{ top: 18 }} aria-label="Minutes used each day">
      <CartesianGrid {...grid} />
      <XAxis dataKey="day" minTickGap={24} {...axis} />
      <YAxis width={52} tickFormatter={number} {...axis} />
      <Tooltip cursor={{ fill: "var(--sunken)" }} {...tooltip} />
      <Bar dataKey="minutes" name="Minutes" fill="var(--busy-fill)" radius={[2, 2, 0, 0]} isAnimationActive={false} />
      {limit !== undefined && !far && <ReferenceLine y={limit} {...threshold(`Quota ${number(limit)}`)} />}
      {far && (
        <text x="100%" y={11} textAnchor="end" {...axis.tick}>
          ↑ Quota {number(limit)}, far above
        </text>
      )}
    </BarChart>
  );
}
