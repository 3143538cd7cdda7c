import { useLayoutEffect, useRef, useState } from "react";
import { newIdempotencyKey } from "../api/command";
import { readSession } from "../session";
import type { Rows } from "./plan";

export const firstShares = [10, 50, 100];

/** All that has been typed into the plan form, also into fields that it no longer shows. */
interface Draft extends Rows {
  values: Record<string, string>;
  /** A row's key is never used twice, so what was typed stays with its row. */
  nextKey: number;
  idempotencyKey: string;
}

/** Keeps the plan form in the tab, through a reload and a new sign-in, until it is submitted. */
export function useDraft() {
  const [place] = useState(() => `rungraph:plan:${JSON.stringify([readSession()?.tenant, readSession()?.subject])}`);
  const [draft, setDraft] = useState<Draft>(() => ({
    byShare: true,
    waves: firstShares.map((_, key) => key),
    guards: [],
    values: {},
    nextKey: firstShares.length,
    idempotencyKey: newIdempotencyKey(),
    ...JSON.parse(sessionStorage.getItem(place) ?? "{}"),
  }));
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    for (const [name, value] of Object.entries(draft.values)) {
      const control = form.current?.elements.namedItem(name);
      if (control instanceof Element && "value" in control && control.value !== value) control.value = value;
    }
  });
  function change(changes: Partial<Draft> = {}) {
    const shown = [...new FormData(form.current ?? undefined)].map(([name, value]) => [name, String(value)]);
    const next = { ...draft, values: { ...draft.values, ...Object.fromEntries(shown) }, ...changes };
    sessionStorage.setItem(place, JSON.stringify(next));
    setDraft(next);
  }
  const rowsOf = (list: "waves" | "guards") => ({
    keys: draft[list],
    add: () => change({ [list]: [...draft[list], draft.nextKey], nextKey: draft.nextKey + 1 }),
    remove: (key: number) => change({ [list]: draft[list].filter((other) => other !== key) }),
  });
  return {
    draft,
    form,
    change,
    waves: rowsOf("waves"),
    guards: rowsOf("guards"),
    discard: () => sessionStorage.removeItem(place),
  };
}
