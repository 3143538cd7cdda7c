import { useNavigate, useSearch } from "@tanstack/react-router";
import { useState } from "react";
import { day, hour, minute } from "../format";

/** A page's query string. Every value is text, so a commit such as 1e50312 stays as it is. */
export type Params = Record<string, string | undefined>;

export function parseParams(search: string): Params {
  return Object.fromEntries(new URLSearchParams(search));
}

export function stringifyParams(params: Params): string {
  const given = Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `?${new URLSearchParams(given)}`.replaceAll("%2C", ",") : "";
}

export const periods = new Map([
  ["1h", { label: "Last hour", ms: hour }],
  ["24h", { label: "Last 24 hours", ms: day }],
  ["7d", { label: "Last 7 days", ms: 7 * day }],
  ["30d", { label: "Last 30 days", ms: 30 * day }],
]);

/** The members of an enum that a comma-separated value names. Anything else in it is ignored. */
export function membersIn<Member extends string>(value: string | undefined, members: readonly Member[]): Member[] {
  const named = value?.split(",") ?? [];
  return members.filter((member) => named.includes(member));
}

/** The span that `day` (a local date) or `since` (a period) asks for. */
export function timeRange(params: Params, now: number): { from: string; to?: string } | undefined {
  const from = new Date(`${params.day}T00:00`);
  if (/^\d{4}-\d\d-\d\d$/.test(params.day ?? "") && !Number.isNaN(from.getTime())) {
    const to = new Date(from);
    to.setDate(to.getDate() + 1);
    return { from: from.toISOString(), to: to.toISOString() };
  }
  const period = periods.get(params.since ?? "");
  return period && { from: new Date(now - (now % minute) - period.ms).toISOString() };
}

/** The filters and cursors in the page's address. */
export function useAddress() {
  const params: Params = useSearch({ from: "__root__" });
  const navigate = useNavigate();
  // Fixed for the visit: a moving start would be a new query at every render.
  const [opened] = useState(Date.now);
  const set = (changes: Params, replace = false) =>
    void navigate({ to: ".", search: (old: Params) => ({ ...old, ...changes }), replace, resetScroll: false });
  return {
    params,
    during: timeRange(params, opened),
    set,
    /** A cursor belongs to one filter, so filtering returns to the first page. */
    filter: (changes: Params) => set({ ...changes, after: undefined }),
  };
}
