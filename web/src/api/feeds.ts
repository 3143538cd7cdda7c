import type { Client as Socket } from "graphql-ws";
import { createContext, use, useEffect, useState } from "react";
import { follow } from "./follow";
import { refreshFollowers } from "./read";
import { SocketContext } from "./stream";

const services = ["capacity", "compute", "tools", "pipelines", "rollouts", "runs", "notifications"];
const pollEveryMs = 10_000;

/** The services whose feeds are cut off, each with the time at which that began. */
export type Lost = Readonly<Record<string, number | undefined>>;

export const LostContext = createContext<Lost>({});

/** Has the page's queries ask again whenever a service changes, and once a lost feed is back. A hidden tab follows nothing. */
export function useFeeds(): Lost {
  const socket = use(SocketContext);
  const [lost, setLost] = useState<Lost>({});
  const [hidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const stop = new AbortController();
    document.addEventListener("visibilitychange", () => setHidden(document.hidden), stop);
    return () => stop.abort();
  }, []);
  useEffect(() => {
    if (!socket || hidden) return;
    const stops = services.map((service) =>
      followFeed(socket, service, (isLost) =>
        setLost((was) =>
          isLost === (was[service] !== undefined) ? was : { ...was, [service]: isLost ? Date.now() : undefined },
        ),
      ),
    );
    return () => {
      for (const stop of stops) stop();
    };
  }, [socket, hidden]);
  return lost;
}

function followFeed(socket: Socket, service: string, onLost: (isLost: boolean) => void): () => void {
  let poll: ReturnType<typeof setInterval> | undefined;
  const stop = follow(socket, {
    request: () => ({ query: `subscription { ${service}Feed { cursor } }` }),
    onData() {},
    onState(state) {
      onLost(state === "reconnecting");
      if (state === "live") refreshFollowers();
    },
    isFinal(code) {
      // An attached database has no feed, since another application writes it.
      if (code === "READ_ONLY") poll ??= setInterval(refreshFollowers, pollEveryMs);
      return code === "READ_ONLY" || code === "GRAPHQL_VALIDATION_FAILED";
    },
  });
  return () => {
    clearInterval(poll);
    stop();
  };
}
