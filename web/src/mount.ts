import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";

/** Renders a page into the root element of its HTML file. */
export function mount(page: ReactNode): void {
  const root = document.getElementById("root");
  if (!root) throw new Error("the page has no #root element");
  createRoot(root).render(page);
}
