import { createClient as createSocket, type Client as Socket } from "graphql-ws";
import { Client, cacheExchange, fetchExchange, mapExchange } from "urql";
import { keepingDigits } from "./digits";

const endpoint = "/graphql";
const pingEveryMs = 5000;
const pongWithinMs = 5000;

/** A client belongs to one token, so that nothing it has cached can reach another tenant. */
export function createClient(token: string, onRefused: (why: string) => void): Client {
  const watchToken = mapExchange({
    onError(error) {
      const refusal = error.graphQLErrors.find(({ extensions }) => extensions.code === "UNAUTHENTICATED");
      if (refusal) onRefused(refusal.message);
    },
  });
  return new Client({
    url: endpoint,
    exchanges: [cacheExchange, watchToken, fetchExchange],
    requestPolicy: "cache-and-network",
    preferGetMethod: false,
    fetch: fetchKeepingDigits,
    fetchOptions: { headers: { Authorization: `Bearer ${token}` } },
  });
}

async function fetchKeepingDigits(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  const text = response.body?.pipeThrough(new TextDecoderStream()).pipeThrough(keepingDigits());
  return new Response(text?.pipeThrough(new TextEncoderStream()), response);
}

/** The one WebSocket of a session. It opens with the first subscription, and outlasts a change of page. */
export function createSessionSocket(token: string): Socket {
  let silence: ReturnType<typeof setTimeout> | undefined;
  const socket = createSocket({
    url: `${location.origin.replace(/^http/, "ws")}${endpoint}`,
    connectionParams: { Authorization: `Bearer ${token}` },
    lazyCloseTimeout: 60_000,
    // The library would retry with the original variables. `follow` retries with the last event's.
    retryAttempts: 0,
    connectionAckWaitTimeout: 2 * pongWithinMs,
    keepAlive: pingEveryMs,
    on: {
      ping(received) {
        if (!received) silence = setTimeout(() => socket.terminate(), pongWithinMs);
      },
      pong(received) {
        if (received) clearTimeout(silence);
      },
      closed: () => clearTimeout(silence),
    },
  });
  return socket;
}
