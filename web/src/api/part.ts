import type { CombinedError } from "urql";

/** Why part of an answer is missing. */
export interface Failure {
  /** The service that the gateway blames, if it names one. */
  service?: string;
  /** True when asking again later may succeed. */
  outage: boolean;
  /** True when the fault lies in what was asked for. */
  refused?: boolean;
  message: string;
}

export interface Answer<Data> {
  data?: Data;
  error?: CombinedError;
  /** True while deferred parts are still to come. */
  incomplete?: boolean;
}

/** One field of an answer, with the errors that concern it. */
export interface Part<Value> {
  /** Null when the answer has none: the object does not exist, or `failure` says why. */
  value: Value | null;
  loading: boolean;
  /** Why the field itself is null. */
  failure?: Failure;
  /** Why fields inside it are null, once for each cause. */
  gaps: Failure[];
}

type In<T, Key extends keyof NonNullable<T>> = NonNullable<NonNullable<T>[Key]>;

/** Picks a field out of an answer. Errors are matched to it by path, so one outage spoils only its own panels. */
export function part<D>(answer: Answer<D>): Part<NonNullable<D>>;
export function part<D, A extends keyof NonNullable<D>>(answer: Answer<D>, a: A): Part<In<D, A>>;
export function part<D, A extends keyof NonNullable<D>, B extends keyof In<D, A>>(
  answer: Answer<D>,
  a: A,
  b: B,
): Part<NonNullable<In<D, A>[B]>>;
export function part({ data, error, incomplete = false }: Answer<unknown>, ...path: PropertyKey[]): Part<unknown> {
  const value = path.reduce((parent, key) => (parent ? Reflect.get(Object(parent), key) : null), data) ?? null;
  if (error && error.graphQLErrors.length === 0) {
    return { value: null, loading: false, failure: unreachable, gaps: [] };
  }
  const failures = (error?.graphQLErrors ?? [])
    .filter((found) => overlap(found.path ?? [], path))
    .map(({ message, extensions }) => failureOf(message, extensions));
  if (value === null)
    return {
      value,
      loading: (!data && !error) || (incomplete && failures.length === 0),
      failure: failures[0],
      gaps: [],
    };
  return { value, loading: false, gaps: distinct(failures) };
}

/** Derives a value from a part, and keeps its state. */
export function mapPart<From, To>(from: Part<From>, derive: (value: From) => To): Part<To> {
  return { ...from, value: from.value === null ? null : derive(from.value) };
}

export const unreachable: Failure = { outage: true, message: "The server did not answer." };

export const notRunning: Failure = { outage: false, message: "This needs a service that is not running here" };

function failureOf(message: string, { code, service }: Record<string, unknown>): Failure {
  // Every operation here is valid against the whole schema, so only a service that is left out makes one invalid.
  if (code === "GRAPHQL_VALIDATION_FAILED") return notRunning;
  return {
    service: typeof service === "string" ? service : undefined,
    outage: code === "UNAVAILABLE",
    refused: code === "BAD_USER_INPUT",
    message,
  };
}

function overlap(one: readonly PropertyKey[], other: readonly PropertyKey[]): boolean {
  return one.slice(0, other.length).every((step, at) => step === other[at]);
}

export function distinct(failures: Failure[]): Failure[] {
  return [...new Map(failures.map((failure) => [headline(failure), failure])).values()];
}

export function headline({ service, outage, message }: Failure): string {
  if (!outage) return message;
  return service ? `The ${service} service is unavailable` : "The server is unavailable";
}
