import { useSyncExternalStore } from "react";

const phone = matchMedia("(width < 720px)");

function onChange(listener: () => void): () => void {
  phone.addEventListener("change", listener);
  return () => phone.removeEventListener("change", listener);
}

/** True at the width at which the styles change to a phone's. */
export function useIsPhone(): boolean {
  return useSyncExternalStore(onChange, () => phone.matches);
}
