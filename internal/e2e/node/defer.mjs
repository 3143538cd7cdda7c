// Runs a query with @defer through Apollo Client and urql, over each protocol and in each format, and prints the
// first and last data that each saw. Standard input is {"URL", "Query", "Release"}: the deferred field's subgraph
// answers once the URL Release has been fetched, which is after the first part has come.
import { json } from "node:stream/consumers";
import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, gql } from "@apollo/client";
import { Defer20220824Handler, GraphQL17Alpha9Handler } from "@apollo/client/incremental";
import { Client, fetchExchange, subscriptionExchange } from "@urql/core";
import { print } from "graphql";
import { createClient as sseClient } from "graphql-sse";
import { createClient as wsClient } from "graphql-ws";
import { Observable } from "rxjs";
import { WebSocket } from "ws";

const { URL: url, Query: query, Release: release } = await json(process.stdin);
const socket = () => wsClient({ url: url.replace(/^http/, "ws"), webSocketImpl: WebSocket });

const linkOver = (client, extensions) =>
  new ApolloLink((operation) => new Observable((sink) => client.subscribe({ query: print(operation.query), extensions }, {
    next: (part) => sink.next(part),
    error: (error) => sink.error(error),
    complete: () => sink.complete(),
  })));

const apollo = (Handler, link) => (see, fail) =>
  new ApolloClient({ link, cache: new InMemoryCache(), incrementalHandler: new Handler() })
    .watchQuery({ query: gql(query) })
    .subscribe(({ data, error, loading }) => (error ? fail(error) : data && see(data, loading)));

const urql = (exchange, headers) => (see, fail) =>
  new Client({ url, exchanges: [exchange], fetchOptions: { headers } })
    .query(query, {})
    .subscribe(({ data, error, hasNext }) => (error ? fail(error) : see(data, hasNext)));

const urqlOver = (client) =>
  subscriptionExchange({
    enableAllOperations: true,
    forwardSubscription: (request) => ({ subscribe: (sink) => ({ unsubscribe: client.subscribe(request, sink) }) }),
  });

const v02 = { incrementalSpec: "v0.2" };
const clients = {
  "apollo multipart 2022": apollo(Defer20220824Handler, new HttpLink({ uri: url })),
  "apollo multipart v0.2": apollo(GraphQL17Alpha9Handler, new HttpLink({ uri: url })),
  "apollo ws 2022": apollo(Defer20220824Handler, linkOver(socket())),
  "apollo ws v0.2": apollo(GraphQL17Alpha9Handler, linkOver(socket(), v02)),
  "apollo sse v0.2": apollo(GraphQL17Alpha9Handler, linkOver(sseClient({ url }), v02)),
  "urql multipart 2022": urql(fetchExchange),
  "urql multipart v0.2": urql(fetchExchange, { accept: "multipart/mixed;incrementalSpec=v0.2" }),
  "urql sse 2022": urql(fetchExchange, { accept: "text/event-stream" }),
  "urql ws 2022": urql(urqlOver(socket())),
};

const seen = {};
for (const [name, run] of Object.entries(clients)) {
  seen[name] = await new Promise((resolve, reject) => {
    let first;
    run((data, more) => {
      if (!first) void fetch(release);
      first ??= JSON.stringify(data);
      if (!more) resolve([first, JSON.stringify(data)]);
    }, reject);
  });
}
process.stdout.write(`${JSON.stringify(seen)}\n`, () => process.exit(0));
