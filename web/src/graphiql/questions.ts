import { Kind, parse, TokenKind } from "graphql";
import type { Tab } from "./link";

/** Values for the questions' variables, by variable name. */
export type Examples = Record<string, string | undefined>;

/** One tab for each operation of a document, with the comment above it and its required variables. */
export function questionTabs(source: string, examples: (operation: string) => Examples): Tab[] {
  return parse(source).definitions.flatMap((definition) => {
    if (definition.kind !== Kind.OPERATION_DEFINITION || !definition.loc) return [];
    let first = definition.loc.startToken;
    while (first.prev?.kind === TokenKind.COMMENT && first.prev.line === first.line - 1) first = first.prev;

    const values = examples(definition.name?.value ?? "");
    const required = (definition.variableDefinitions ?? [])
      .filter(({ type }) => type.kind === Kind.NON_NULL_TYPE)
      .map(({ variable }) => [variable.name.value, values[variable.name.value] ?? ""]);
    return {
      query: `${source.slice(first.start, definition.loc.end)}\n`,
      variables: required.length > 0 ? JSON.stringify(Object.fromEntries(required), null, 2) : "",
    };
  });
}
