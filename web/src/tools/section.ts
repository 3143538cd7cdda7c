import type { Place } from "../ui/page";

export const catalogue: Place = { label: "Catalogue", to: "/tools" };
export const calls: Place = { label: "Calls", to: "/tools/calls" };

export const section = {
  title: "Tools",
  summary: "What agents may call, and what they did call.",
  tabs: [
    catalogue,
    calls,
    { label: "Rules", to: "/tools/rules" },
    { label: "Held", to: "/tools/held" },
    { label: "Sandboxes", to: "/tools/sandboxes" },
  ] satisfies Place[],
};
