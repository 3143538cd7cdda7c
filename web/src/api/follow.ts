import type { Client as Socket, SubscribePayload } from "graphql-ws";

export type StreamState = "connecting" | "live" | "reconnecting" | "ended";

export interface Follower<Data> {
  /** Called for each attempt, so that it can name the last event seen. */
  request(): SubscribePayload;
  onData(data: Data): void;
  onState(state: StreamState): void;
  /** Whether an error with this code ends the stream, since another attempt would meet it too. */
  isFinal?(code: unknown): boolean;
}

const firstWaitMs = 500;
const longestWaitMs = 10_000;
const confirmAfterMs = 2000;
const probe = { query: "{ __typename }" };

/** Keeps a subscription going through lost sockets and outages, until it completes or the result is called. */
export function follow<Data>(socket: Pick<Socket, "subscribe">, follower: Follower<Data>): () => void {
  let waitMs = firstWaitMs;
  let stopped = false;
  let cancel = () => {};

  function attempt() {
    let failed = false;
    const retry = () => {
      if (stopped || failed) return;
      failed = true;
      follower.onState("reconnecting");
      // The jitter spreads out the tabs that one restart cut off together.
      const timer = setTimeout(attempt, waitMs * (0.5 + Math.random() / 2));
      waitMs = Math.min(2 * waitMs, longestWaitMs);
      cancel = () => clearTimeout(timer);
    };
    const judge = (errors: unknown) => {
      if (!Array.isArray(errors) || !follower.isFinal?.(errors[0]?.extensions?.code) || stopped) return;
      failed = true;
      follower.onState("ended");
    };
    let heard = false;
    let lastHadData = true;
    cancel = socket.subscribe<Data>(follower.request(), {
      next({ data, errors }) {
        heard = true;
        judge(errors);
        lastHadData = Boolean(data);
        if (!data || stopped) return;
        waitMs = firstWaitMs;
        follower.onState("live");
        follower.onData(data);
      },
      error(errors) {
        judge(errors);
        retry();
      },
      complete() {
        if (!lastHadData) retry();
        else if (!stopped && !failed) follower.onState("ended");
      },
    });
    // A stream may have nothing to say. It counts as live once the socket has answered a query and it has not failed.
    const confirm = () => {
      if (!stopped && !failed && !heard) follower.onState("live");
    };
    socket.subscribe(probe, { next: () => setTimeout(confirm, confirmAfterMs), error() {}, complete() {} });
  }

  attempt();
  return () => {
    stopped = true;
    cancel();
  };
}
