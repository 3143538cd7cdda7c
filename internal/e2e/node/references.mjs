// Judges cases by the references: @apollo/composition composes each one's subgraphs, and graphql-js validates its
// operations. Standard input is [{"Subgraphs": [{"Name", "URL", "SDL"}], "Operations"}].
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

// The composer is CommonJS, and must meet the same copy of graphql.
const require = createRequire(import.meta.url);
const { composeServices } = require("@apollo/composition");
const { buildSchema, parse, printSchema, validate } = require("graphql");

const defer = "directive @defer(if: Boolean = true, label: String) on FRAGMENT_SPREAD | INLINE_FRAGMENT";

function judge({ Subgraphs, Operations }) {
  const { errors, schema, supergraphSdl } = composeServices(
    Subgraphs.map(({ Name, URL, SDL }) => ({ name: Name, url: URL, typeDefs: parse(SDL) })),
    // Its search takes minutes on the generated schemas, which are satisfiable by construction.
    { runSatisfiability: !Operations },
  );
  if (errors) return { Errors: errors.map((error) => error.message) };
  const api = Operations && buildSchema(`${printSchema(schema.toAPISchema().toGraphQLJSSchema())}\n${defer}`);
  return { Supergraph: supergraphSdl, Valid: Operations?.map((query) => validate(api, parse(query)).length === 0) };
}

console.log(JSON.stringify((await json(process.stdin)).map(judge)));
