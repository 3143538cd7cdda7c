import type { ReactNode } from "react";
import type { AnyVariables, Client, CombinedError } from "urql";
import type { Entries, Problem } from "../ui/form";
import type { TadaDocumentNode } from "./graphql";

/** Every mutation of the dashboard names its one field `result`. */
interface Payload {
  result: { userErrors: readonly Problem[] } | null;
}

/** What each submission carries besides its own fields. */
export interface Submission {
  form: Entries;
  reason: string | null;
  /** The same for every try from one dialog, so that a lost answer creates nothing twice. */
  idempotencyKey: string;
}

export interface Wording<Result = unknown> {
  /** What is announced afterwards. It is empty where the receipt says it all. */
  done: string | ((result: Result) => string);
  /** The button's text: a verb. */
  label: string;
  /** What will happen, in a sentence or two. */
  effect: string;
  emphasis?: "primary" | "danger";
  fields?: ReactNode;
}

export interface Outcome {
  problems: readonly Problem[];
  /** Shown in place of the form, for an answer that must be read. */
  receipt?: ReactNode;
  /** What to announce, if that depends on the answer. */
  done?: string;
}

/** A mutation, ready for the action dialog. */
export interface Command extends Omit<Wording, "done"> {
  /** The name under which `availableActions` lists it. */
  mutation: string;
  send(client: Client, submission: Submission): Promise<Outcome>;
}

export function command<Data extends Payload, Variables extends AnyVariables>(
  document: TadaDocumentNode<Data, Variables>,
  variables: (submission: Submission) => NoInfer<Variables>,
  { done, ...wording }: Wording<NonNullable<NoInfer<Data>["result"]>>,
  /** Runs on success, and may return a receipt. */
  after?: (result: NonNullable<Data["result"]>) => ReactNode,
): Command {
  return {
    ...wording,
    mutation: rootField(document),
    async send(client, submission) {
      const { data, error } = await client.mutation<Data, AnyVariables>(document, variables(submission));
      const result = data?.result;
      const problems = problemsOf(result, error);
      if (!result || problems.length > 0) return { problems };
      return { problems, receipt: after?.(result), done: typeof done === "string" ? done : done(result) };
    },
  };
}

/** A command whose only arguments are an id and a reason. */
export function commandOn<Data extends Payload>(
  id: string,
  document: TadaDocumentNode<Data, { id: string; reason?: string | null }>,
  wording: Wording,
): Command {
  return command(document, ({ reason }) => ({ id, reason }), wording);
}

/** Why a mutation did not succeed. Empty if it did. */
export function problemsOf(
  result: Payload["result"] | undefined,
  error: CombinedError | undefined,
): readonly Problem[] {
  if (result) return result.userErrors;
  const errors = error?.graphQLErrors ?? [];
  if (errors.length > 0 && errors.every(({ extensions }) => extensions.code !== "UNAVAILABLE")) return errors;
  return [{ unsure: true, message: "The server did not answer. It is safe to send this again." }];
}

/** The expectedVersion of an object that is being added. */
export const noVersion = "none";

/** Not randomUUID, which a page that is served over plain HTTP lacks. */
export function newIdempotencyKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function rootField({ definitions }: Pick<TadaDocumentNode, "definitions">): string {
  const [operation] = definitions;
  const field = operation && "selectionSet" in operation ? operation.selectionSet.selections[0] : undefined;
  return field && "name" in field ? field.name.value : "";
}
