// A subgraph written with @apollo/subgraph, which adds notes to Run. It listens on a free port of
// loopback, and prints {"Name", "URL", "SDL"}.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { ApolloServer, HeaderMap } from "@apollo/server";
import {
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";
import { useServer } from "graphql-ws/use/ws";
import { WebSocketServer } from "ws";

const sdl = `
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key"])

  type Run @key(fields: "id") {
    id: ID!
    notes: [String!]
  }

  type Query {
    "Whether the Authorization header of the request reached this subgraph."
    notesAuthorized: Boolean
  }

  type Mutation {
    runAddNote(id: ID!, text: String!): Run
  }

  type Subscription {
    "Sends the run once, to a caller with a token, and stays open."
    runNotes(id: ID!): Run
  }
`;

const notes = new Map();

const resolvers = {
  Run: { notes: ({ id }) => notes.get(id) ?? [] },
  Query: { notesAuthorized: (_root, _args, { authorization }) => Boolean(authorization) },
  Mutation: {
    runAddNote(_root, { id, text }) {
      notes.set(id, [...(notes.get(id) ?? []), text]);
      return { id };
    },
  },
  Subscription: {
    runNotes: {
      async *subscribe(_root, { id }) {
        yield { runNotes: { id } };
        await new Promise(() => {});
      },
    },
  },
};

const schema = buildSubgraphSchema({ typeDefs: parse(sdl), resolvers });
const apollo = new ApolloServer({
  schema,
  plugins: [ApolloServerPluginInlineTraceDisabled(), ApolloServerPluginUsageReportingDisabled()],
});
await apollo.start();

const server = createServer(async (request, response) => {
  const { status, headers, body } = await apollo.executeHTTPGraphQLRequest({
    httpGraphQLRequest: {
      method: request.method,
      headers: new HeaderMap(Object.entries(request.headers)),
      search: "",
      body: await json(request).catch(() => undefined),
    },
    context: async () => ({ authorization: request.headers.authorization }),
  });
  response.writeHead(status ?? 200, Object.fromEntries(headers)).end(body.string);
});
useServer(
  { schema, onConnect: ({ connectionParams }) => Boolean(connectionParams?.Authorization) },
  new WebSocketServer({ server }),
);

await once(server.listen(0, "127.0.0.1"), "listening");
console.log(JSON.stringify({ Name: "notes", URL: `http://127.0.0.1:${server.address().port}/graphql`, SDL: sdl }));
