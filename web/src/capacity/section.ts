import type { Place } from "../ui/page";

export const pools: Place = { label: "Worker pools", to: "/capacity" };
export const leases: Place = { label: "Leases", to: "/capacity/leases" };

export const section = {
  title: "Capacity",
  summary: "Who may run now, and who waits.",
  tabs: [pools, { label: "Usage and quotas", to: "/capacity/quotas" }, leases] satisfies Place[],
};
