import type { Place } from "../ui/page";

export const pools: Place = { label: "GPU pools", to: "/compute" };
export const placements: Place = { label: "Placements", to: "/compute/placements" };

export const section = {
  title: "Compute",
  summary: "Which GPU pool serves a model, and why.",
  tabs: [pools, placements, { label: "What if", to: "/compute/what-if" }] satisfies Place[],
};
