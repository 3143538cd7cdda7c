export const second = 1000;
export const minute = 60 * second;
export const hour = 60 * minute;
export const day = 24 * hour;

const spellings: Record<string, string> = {
  AZURE_DEVOPS: "Azure DevOps",
  GITHUB: "GitHub",
  HTTP: "HTTP",
  MCP: "MCP",
  CLI: "CLI",
  MICRO_VM: "MicroVM",
  GPU_TYPE: "GPU type",
  VRAM: "VRAM",
};

/** AWAITING_APPROVAL and awaitingApproval both become "Awaiting approval". */
export function words(name: string): string {
  if (Object.hasOwn(spellings, name)) return spellings[name] ?? name;
  const spaced = name.replace(/([a-z])([A-Z])/g, "$1 $2").replaceAll("_", " ");
  return sentence(spaced.toLowerCase());
}

const regularVerb =
  / (register|report|attach|evict|warm|replay|renew|review|create|delete|rotate|resize|(de)?activate|release)$/;

/** A history entry's action, which is named noun first: toolRegister becomes "Tool registered". */
export function deed(action: string): string {
  if (action.startsWith("fail")) return words(action.replace("fail", "failed"));
  const named = words(action.replace(".", "_"));
  if (named.endsWith(" upsert")) return named.replace(/upsert$/, "saved");
  if (named.endsWith(" import mcp")) return named.replace(/import mcp$/, "imported from MCP");
  return regularVerb.test(named) ? named.replace(/e?$/, "ed") : named;
}

/** The API's messages begin in lower case. One that begins with a name, such as error-rate, stays so. */
export function sentence(text: string): string {
  const short = straight(text).replace(/\b(\d+h|(?:\d+h)?[1-9]\d?m)(?:0m)?0s\b/g, "$1"); // Go writes 10m as 10m0s
  return short.replace(/^[a-z](?=[a-z']*[:,]?(?: |$))/, (first) => first.toUpperCase());
}

const escaped = (found: string) => `\\u{${found.codePointAt(0)?.toString(16)}}`;

/** Text in which a character that draws nothing can be seen. */
export function visible(text: string): string {
  return text.replace(/[\p{Cf}\p{Co}\p{Variation_Selector}]/gu, escaped);
}

/** Prose in which no character turns its neighbours around. */
export function straight(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]/g, escaped);
}

/** A refusal without the API's names. What it quotes stays as it is. */
export function plain(message: string, labelOf: (name: string) => string | undefined = () => undefined): string {
  const named = /"(?:[^"\\]|\\.)*"|(?<![\w./@:-])(?:[a-z]+(?:[A-Z][a-z]*)+|[A-Z]+(?:_[A-Z]+)+|[A-Z]{6,})(?![\w/@-])/g;
  return sentence(
    message
      .replace(/^\w+ needs the role /, "this needs the role ")
      .replace(named, (name) => (name.startsWith('"') ? name : (labelOf(name) ?? words(name).toLowerCase()))),
  );
}

/** A length of time in its two largest units, such as "3m 20s". */
export function duration(ms: number): string {
  const length = Math.max(0, ms);
  if (length === 0) return "0s";
  if (length < second) return `${Math.round(length)}ms`;
  const pair = (large: number, largeUnit: string, small: number, smallUnit: string) => {
    const rest = Math.floor((length % large) / small);
    return `${Math.floor(length / large)}${largeUnit}${rest > 0 ? ` ${rest}${smallUnit}` : ""}`;
  };
  if (length < minute) return `${Math.floor(length / second)}s`;
  if (length < hour) return pair(minute, "m", second, "s");
  if (length < day) return pair(hour, "h", minute, "m");
  return pair(day, "d", hour, "h");
}

/** "5m ago" or "in 2h". */
export function relative(at: number, now: number): string {
  const length = Math.abs(now - at);
  if (length < 5 * second) return "just now";
  const [largest] = duration(length).split(" ");
  return at < now ? `${largest} ago` : `in ${largest}`;
}

const numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const smallNumbers = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 4 });

export function number(value: number | string): string {
  return (Math.abs(Number(value)) < 1 ? smallNumbers : numbers).format(Number(value));
}

const allDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 17 });

/** A limit, or a reading that is held against one. */
export function exact(value: number): string {
  return allDigits.format(value);
}

/** A reading in six digits, or in all of them if fewer would put it on or across a bound. */
export function reading(value: number, ...bounds: (number | null)[]): string {
  const short = Number(value.toPrecision(6));
  const fair = bounds.every((bound) => bound === null || Math.sign(short - bound) === Math.sign(value - bound));
  return exact(fair ? short : value);
}

export function whole(value: number | string): string {
  return number(Math.round(Number(value)));
}

const cents = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

/** A sum of money. One below a cent keeps enough digits not to read as nothing. */
export function money(usd: string | number): string {
  const sum = Number(usd);
  return sum > 0 && sum < 0.01 ? `$${smallNumbers.format(sum)}` : cents.format(sum);
}

export function price(perHour: string): string {
  return `${dollars.format(Number(perHour))}/h`;
}

export function percent(share: number | string): string {
  return `${Math.round(100 * Number(share))}%`;
}

export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${number(n)} ${n === 1 ? noun : plural}`;
}

const guid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export function isGuid(text: string): boolean {
  return guid.test(text);
}

/** A GUID is cut to its end, because time-ordered ones begin alike. Other ids are names, and stay whole. */
export function shortId(id: string): string {
  return isGuid(id) ? id.slice(-8) : id;
}

export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** The address, if a stored reference is one that is safe to follow. */
export function webAddress(reference: string): string | undefined {
  return /^https?:\/\/\S+$/i.test(reference) && URL.canParse(reference) ? reference : undefined;
}

const clocks = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
const dates = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric" });
const dayClocks = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
});
const zoned = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const clock = (at: number): string => clocks.format(at);
export const dayAndClock = (at: number): string => dayClocks.format(at);
export const date = (at: number): string => dates.format(at);
export const moment = (at: number): string => zoned.format(at);
