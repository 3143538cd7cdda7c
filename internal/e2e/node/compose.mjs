// Composes subgraphs with The Guild's composer, and prints the supergraph as a JSON string.
// Standard input is [{"Name", "URL", "SDL"}].
import { json } from "node:stream/consumers";
import { composeServices } from "@theguild/federation-composition";
import { parse } from "graphql";

const subgraphs = await json(process.stdin);
const { errors, supergraphSdl } = composeServices(
  subgraphs.map(({ Name, URL, SDL }) => ({ name: Name, url: URL, typeDefs: parse(SDL) })),
);
if (errors) {
  console.error(errors.map((error) => error.message).join("\n"));
  process.exitCode = 1;
} else {
  console.log(JSON.stringify(supergraphSdl));
}
