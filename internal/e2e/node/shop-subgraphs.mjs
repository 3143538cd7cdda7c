// Three subgraphs of a shop, with an interface, a union and @requires, for the benchmark. They listen
// on one free port of loopback, and the program prints [{"Name", "URL", "SDL"}].
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { graphql, parse } from "graphql";

const link = `extend schema @link(url: "https://specs.apollo.dev/federation/v2.3", import: ["@key", "@external", "@requires"])`;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const product = (n) => ({
  __typename: n % 3 ? "Book" : "Album",
  id: `p${n}`,
  title: `Product number ${n}`,
  price: 500 + n * 37,
  grams: 90 + n * 11,
  pages: 100 + n,
  tracks: times(4, (track) => `Track ${track + 1}`),
});

const feedback = ({ id }) =>
  times(3, (n) =>
    n % 2
      ? { __typename: "Question", id: `${id}q${n}`, text: "Is it in stock?", answered: n > 1 }
      : { __typename: "Review", id: `${id}r${n}`, stars: 3 + n, about: product((id.length * 7 + n) % 30) },
  );

const shipping = ({ price, grams }) => (price > 1000 ? 0 : grams * 2);

const subgraphs = {
  catalog: {
    sdl: `${link}
      type Query { products(first: Int!): [Product!]! }
      interface Product { id: ID!, title: String! }
      type Book implements Product @key(fields: "id") { id: ID!, title: String!, price: Int!, grams: Int!, pages: Int! }
      type Album implements Product @key(fields: "id") { id: ID!, title: String!, price: Int!, grams: Int!, tracks: [String!]! }`,
    resolvers: {
      Query: { products: (_root, { first }) => times(first, product) },
      Book: { __resolveReference: ({ id }) => product(Number(id.slice(1))) },
      Album: { __resolveReference: ({ id }) => product(Number(id.slice(1))) },
    },
  },
  stock: {
    sdl: `${link}
      type Book @key(fields: "id") { id: ID!, price: Int! @external, grams: Int! @external, shipping: Int @requires(fields: "price grams") }
      type Album @key(fields: "id") { id: ID!, price: Int! @external, grams: Int! @external, shipping: Int @requires(fields: "price grams") }`,
    resolvers: { Book: { shipping }, Album: { shipping } },
  },
  opinions: {
    sdl: `${link}
      type Book @key(fields: "id") { id: ID!, feedback: [Feedback!]! }
      type Album @key(fields: "id") { id: ID!, feedback: [Feedback!]! }
      union Feedback = Review | Question
      union Subject = Book | Album
      type Review { id: ID!, stars: Int!, about: Subject }
      type Question { id: ID!, text: String!, answered: Boolean! }`,
    resolvers: { Book: { feedback }, Album: { feedback } },
  },
};

const schemas = new Map(
  Object.entries(subgraphs).map(([name, { sdl, resolvers }]) => [
    `/${name}`,
    buildSubgraphSchema({ typeDefs: parse(sdl), resolvers }),
  ]),
);

const server = createServer(async (request, response) => {
  const { query, variables } = await json(request);
  const result = await graphql({ schema: schemas.get(request.url), source: query, variableValues: variables });
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(result));
});

await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${server.address().port}`;
console.log(
  JSON.stringify(Object.entries(subgraphs).map(([Name, { sdl }]) => ({ Name, URL: `${origin}/${Name}`, SDL: sdl }))),
);
