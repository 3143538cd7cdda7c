// Runs one operation with a reference client, and prints a line of JSON for each thing it reports:
// {"type": "next" | "error" | "complete" | "closed", "payload"?, "code"?}. `closed` is a WebSocket's
// close; `error` and `complete` are the last line.
//
// Standard input is {"url", "protocol": "ws" | "sse" | "multipart", "query", "variables"?,
// "operationName"?, "token"?, "retries"?}.
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const { url, protocol, query, variables, operationName, token, retries = 0 } = await json(process.stdin);
const headers = token ? { authorization: `Bearer ${token}` } : {};
const request = { query, variables, operationName };

const report = (event, then) => process.stdout.write(`${JSON.stringify(event)}\n`, then);
const finish = (event) => report(event, () => process.exit(0));

function describe(error) {
  if (Array.isArray(error)) return { payload: error };
  if (error.errors) return { payload: error.errors };
  const code = error.statusCode ?? error.response?.status ?? (Number.isInteger(error.code) ? error.code : undefined);
  return { code, payload: [{ message: error.reason ?? error.message }] };
}

const sink = {
  next: (payload) => report({ type: "next", payload }),
  error: (error) => finish({ type: "error", ...describe(error) }),
  complete: () => finish({ type: "complete" }),
};

// Each client is loaded only when it is asked for, since loading is most of a run's time.
const clients = {
  async ws() {
    const { createClient } = await import("graphql-ws");
    const { WebSocket } = await import("ws");
    createClient({
      url: url.replace(/^http/, "ws"),
      webSocketImpl: WebSocket,
      connectionParams: headers,
      retryAttempts: retries,
      retryWait: () => sleep(50),
      on: { closed: ({ code }) => report({ type: "closed", code }) },
    }).subscribe(request, sink);
  },

  async sse() {
    const { createClient } = await import("graphql-sse");
    createClient({ url, headers, retryAttempts: retries, retry: () => sleep(50) }).subscribe(request, sink);
  },

  async multipart() {
    const { ApolloClient, HttpLink, InMemoryCache, gql } = await import("@apollo/client");
    const client = new ApolloClient({ link: new HttpLink({ uri: url, headers }), cache: new InMemoryCache() });
    client.subscribe({ query: gql(query), variables, fetchPolicy: "no-cache", errorPolicy: "all" }).subscribe({
      ...sink,
      // Apollo Client delivers the error that ends a stream as a result without data.
      next: ({ data, error }) =>
        error && data === undefined ? sink.error(error) : sink.next({ data, errors: error?.errors }),
    });
  },
};

await clients[protocol]();
