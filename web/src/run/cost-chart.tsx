import { Bar, BarChart, CartesianGrid, Legend, Tooltip, XAxis, YAxis } from "recharts";
import { day, money } from "../format";
import { axis, grid, tooltip, utcDay } from "../ui/chart";

const fills = ["busy", "good", "held", "waiting", "warning", "quiet"].map((tone) => `var(--${tone}-fill)`);

interface DayCost {
  date: string;
  project: string;
  usd: number;
}

/** The costs, which are oldest first, as a bar a day. The cheapest projects share the last colour. */
export default function CostChart({ costs }: { costs: readonly DayCost[] }) {
  const totals = new Map<string, number>();
  for (const { project, usd } of costs) totals.set(project, (totals.get(project) ?? 0) + usd);
  const dearest = [...totals].sort(([, a], [, b]) => b - a).map(([project]) => project);
  const names = dearest.length > fills.length ? [...dearest.slice(0, fills.length - 1), "All others"] : dearest;
  const first = Date.parse(costs[0]?.date ?? "");
  const placeOf = (date: string) => (Date.parse(date) - first) / day;
  const data = Array.from({ length: placeOf(costs.at(-1)?.date ?? "") + 1 }, (_, at) => ({
    day: utcDay(first + at * day),
    usd: names.map(() => 0),
  }));
  for (const { date, project, usd } of costs) {
    const [sums, series] = [data[placeOf(date)]?.usd ?? [], Math.min(dearest.indexOf(project), names.length - 1)];
    sums[series] = (sums[series] ?? 0) + usd;
  }
  return (
    <BarChart responsive width="100%" height="100%" data={data} aria-label="Cost of each project on each day">
      <CartesianGrid {...grid} />
      <XAxis dataKey="day" minTickGap={24} {...axis} />
      <YAxis width={64} tickFormatter={money} {...axis} />
      <Tooltip cursor={{ fill: "var(--sunken)" }} formatter={(usd) => money(Number(usd))} {...tooltip} />
      <Legend iconSize={10} formatter={(name) => <small>{name}</small>} />
      {names.map((name, at) => (
        <Bar key={name} dataKey={`usd.${at}`} name={name} stackId="day" fill={fills[at]} isAnimationActive={false} />
      ))}
    </BarChart>
  );
}
