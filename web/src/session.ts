/** The signed-in token, which the dashboard and GraphiQL share across the tabs of one browser. */

export interface Session {
  token: string;
  /** Read from the token without verifying it: for display only. Absent under other claim names. */
  tenant?: string;
  subject?: string;
}

/** The answer of `GET /auth/config`. */
export interface SignInConfig {
  /** False on a gateway that leaves authentication to its subgraphs. */
  required: boolean;
  /** False on a gateway that serves a supergraph without the dashboard. */
  dashboard: boolean;
  oidc: { issuer: string; clientId: string; audience: string; scopes: string[] } | null;
  /** A token for each tenant under `rungraph demo`; otherwise empty. */
  demo: { tenant: string; token: string }[];
}

const storageKey = "rungraph:token";
const changed = "rungraph:session";

export async function fetchSignInConfig(): Promise<SignInConfig> {
  const response = await fetch("/auth/config");
  if (!response.ok) throw new Error(`/auth/config answered ${response.status}`);
  const config: SignInConfig = await response.json();
  // Each run of the demo has a new key, so a token kept from the last run is replaced.
  const fresh = config.demo.find(({ tenant }) => tenant === readSession()?.tenant);
  if (fresh && readSession()?.subject === claimsOf(fresh.token).sub) signIn(fresh.token);
  return config;
}

/** Returns null when nobody is signed in or the token has expired. */
export function readSession(): Session | null {
  const token = localStorage.getItem(storageKey);
  if (!token) return null;
  const { tid, sub, exp } = claimsOf(token);
  if (typeof exp === "number" && exp * 1000 <= Date.now()) return null;
  return { token, tenant: textOf(tid), subject: textOf(sub) };
}

/** Accepts a token as people paste it: with or without "Bearer", and with space around it. */
export function signIn(pasted: string): void {
  const token = bareToken(pasted);
  if (token === localStorage.getItem(storageKey)) return;
  localStorage.setItem(storageKey, token);
  window.dispatchEvent(new Event(changed));
}

export function signOut(): void {
  localStorage.removeItem(storageKey);
  window.dispatchEvent(new Event(changed));
}

/** Calls the listener on a sign-in or sign-out in any tab, until the returned function is called. */
export function onSessionChange(listener: () => void): () => void {
  const onStorage = (event: StorageEvent) => {
    if (event.key === storageKey || event.key === null) listener();
  };
  window.addEventListener(changed, listener);
  window.addEventListener("storage", onStorage);
  return () => {
    window.removeEventListener(changed, listener);
    window.removeEventListener("storage", onStorage);
  };
}

export function bareToken(pasted: string): string {
  return pasted.trim().replace(/^bearer(\s+|$)/i, "");
}

function claimsOf(token: string): Record<string, unknown> {
  try {
    const binary = atob((token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(binary, (char) => char.charCodeAt(0)))) ?? {};
  } catch {
    return {};
  }
}

function textOf(claim: unknown): string | undefined {
  return typeof claim === "string" ? claim : undefined;
}
