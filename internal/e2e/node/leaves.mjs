// Prints what graphql-js makes of each number on standard input as an Int and as an ID, or null where it fails.
import { json } from "node:stream/consumers";
import { GraphQLID, GraphQLInt } from "graphql";

const numbers = (await json(process.stdin)).map(Number);
const as = (type) =>
  numbers.map((number) => {
    try {
      return type.serialize(number);
    } catch {
      return null;
    }
  });
console.log(JSON.stringify({ Int: as(GraphQLInt), ID: as(GraphQLID) }));
