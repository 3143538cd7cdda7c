import { createTransport, type SubscriptionClient, type Transport, type TransportResponse } from "@graphiql/toolkit";
import { createClient } from "graphql-ws";
import { bareToken, readSession } from "../session";

const endpoint = "/graphql";
const planHeader = "X-Rungraph-Plan";

/** The value of `extensions.queryPlan`. */
export interface Plan {
  text: string;
  fetches: PlanFetch[];
}

export interface PlanFetch {
  id: number;
  subgraph: string;
  dependencies: number[];
  path: string;
  document: string;
  entities: number;
  outcome: string;
  startMs: number;
  durationMs: number;
}

/** Receives query plans while it is open. */
export interface PlanPanel {
  isOpen(): boolean;
  show(plan: Plan | null | undefined): void;
}

/** The token in a set of headers, whatever the case of the header's name. */
export function typedToken(headers: Record<string, unknown> = {}): string {
  const value = Object.entries(headers).find(([name]) => name.toLowerCase() === "authorization")?.[1];
  return typeof value === "string" ? bareToken(value) : "";
}

/** Sends each operation with the token of the headers editor, or else with the session's. */
export function createSessionTransport(plans: PlanPanel): Transport {
  return {
    url: endpoint,
    method: "POST",
    supportedMethods: ["POST"],
    send(request) {
      const headers = new Headers(request.headers);
      const token = typedToken(request.headers) || readSession()?.token;
      if (token && !typedToken(request.headers)) headers.set("Authorization", `Bearer ${token}`);
      const wantsPlan = plans.isOpen() && request.operationName !== "IntrospectionQuery";
      if (wantsPlan) headers.set(planHeader, "true");
      if (request.operationName !== "IntrospectionQuery") plans.show(undefined);

      const answer = createTransport({
        url: endpoint,
        supportedMethods: ["POST"],
        enableIncrementalDelivery: false,
        subscriptionClient: socketClient(token),
      }).send({ ...request, headers: Object.fromEntries(headers) });
      return wantsPlan && answer instanceof Promise ? answer.then((response) => movePlan(response, plans)) : answer;
    },
  };
}

/** A socket for one subscription, so that each uses the token that it was started with. */
function socketClient(token: string | undefined): SubscriptionClient {
  return {
    iterate(request) {
      const events = createClient({
        url: `${location.origin.replace(/^http/, "ws")}${endpoint}`,
        connectionParams: token ? { Authorization: `Bearer ${token}` } : {},
        retryAttempts: 0,
      }).iterate<Record<string, unknown>, Record<string, unknown>>(request);
      return {
        next: () => events.next().catch((failure: unknown) => Promise.reject(readable(failure))),
        return: async () => (await events.return?.()) ?? { done: true, value: undefined },
        [Symbol.asyncIterator]() {
          return this;
        },
      };
    },
  };
}

/** graphql-ws fails with the socket's own event, which GraphiQL would show with none of its fields. */
function readable(failure: unknown): unknown {
  if (failure instanceof CloseEvent) return { message: `The connection closed (${failure.code}): ${failure.reason}` };
  return failure instanceof Event ? { message: "The WebSocket could not connect." } : failure;
}

function movePlan(response: TransportResponse, plans: PlanPanel): TransportResponse {
  if (Array.isArray(response.body)) return response;
  const { extensions: { queryPlan, ...extensions } = {}, ...body } = response.body;
  plans.show((queryPlan as Plan | undefined) ?? null);
  return { ...response, body: Object.keys(extensions).length > 0 ? { ...body, extensions } : body };
}
