import { createContext, use } from "react";
import { createClient } from "../api/client";
import { graphql, type ResultOf } from "../api/graphql";
import { unreachable } from "../api/part";

export const ViewerQuery = graphql(`
  query Viewer { viewer { tenant subject roles } }
`);

export const ViewerContext = createContext<ResultOf<typeof ViewerQuery>["viewer"]>(null);

/** Who the server says is signed in. Null until it has said so. */
export function useViewer() {
  return use(ViewerContext);
}

/** Rejects with the server's reason if it does not accept the token. */
export async function checkToken(token: string): Promise<void> {
  if (!/^[\w-]+\.[\w-]+\.[\w-]*$/.test(token))
    throw new Error("That is not a token: one has three parts, joined by dots.");
  const { data, error } = await createClient(token, () => {}).query(ViewerQuery, {});
  if (!data?.viewer) throw new Error(error?.graphQLErrors[0]?.message ?? unreachable.message);
}
