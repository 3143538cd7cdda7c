/** What the charts share, so that they follow the theme. */
export const axis = { tickLine: false, axisLine: false, tick: { fill: "var(--muted)", fontSize: 11 } };

export const grid = { vertical: false, stroke: "var(--line)" };

export const tooltip = {
  isAnimationActive: false,
  contentStyle: { background: "var(--surface)", border: "1px solid var(--edge)", borderRadius: 6, fontSize: 12 },
  itemStyle: { color: "var(--text)" },
};

export function threshold(label: string) {
  return {
    stroke: "var(--bad)",
    strokeDasharray: "4 3",
    ifOverflow: "extendDomain",
    label: { value: label, position: "insideBottomLeft", fill: "var(--bad)", fontSize: 11 },
  } as const;
}

/** Quotas and scorecards count by UTC day, so the labels do too. */
export const utcDay = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" }).format;
