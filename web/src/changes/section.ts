import type { Place } from "../ui/page";

export const proposals: Place = { label: "Proposals", to: "/changes" };
export const pipelines: Place = { label: "Pipeline runs", to: "/changes/pipelines" };

export const section = {
  title: "Changes",
  summary: "What runs changed, and whether it passed.",
  tabs: [proposals, pipelines, { label: "Webhooks", to: "/changes/webhooks" }] satisfies Place[],
};
