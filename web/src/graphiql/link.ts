export interface Tab {
  query: string;
  variables: string;
}

/** The address that opens an operation in GraphiQL. It is shown, never run. */
export function graphiqlLink(query: string, variables: object = {}): string {
  return `/graphiql?${new URLSearchParams({ query, variables: JSON.stringify(variables) })}`;
}

/** The tab that a link asks for, given the query string of its address. */
export function linkedTab(search: string): Tab | undefined {
  const params = new URLSearchParams(search);
  const query = params.get("query");
  return query ? { query, variables: indented(params.get("variables") ?? "") } : undefined;
}

function indented(variables: string): string {
  try {
    const parsed: unknown = JSON.parse(variables);
    // Text that would not survive the round trip, such as a long integer, stays as it came.
    return JSON.stringify(parsed) === variables ? JSON.stringify(parsed, null, 2) : variables;
  } catch {
    return variables;
  }
}
