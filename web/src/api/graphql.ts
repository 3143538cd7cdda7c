import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./schema.d.ts";

export type { FragmentOf, ResultOf, TadaDocumentNode, VariablesOf } from "gql.tada";

/** Parses an operation, and types it from the client schema. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { DateTime: string; Decimal: string; BigInt: string; JSON: unknown };
}>();

/** An enum or input type of the schema, by name. */
export type Schema<Name extends Parameters<typeof graphql.scalar>[0]> = ReturnType<typeof graphql.scalar<Name>>;

export interface Connection<Node> {
  nodes: readonly Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const More = graphql(`
  fragment More on PageInfo { hasNextPage endCursor }
`);

export const Available = graphql(`
  fragment Available on Action { mutation enabled disabledReason }
`);

export const Refusal = graphql(`
  fragment Refusal on UserError { field message }
`);
