// Runs graphql-http's audits of GraphQL over HTTP, and prints their results as a JSON array.
// Standard input is {"url", "token"?}.
import { json } from "node:stream/consumers";
import { auditServer } from "graphql-http";

const { url, token } = await json(process.stdin);
const authorization = token ? { authorization: `Bearer ${token}` } : {};
const fetchFn = (input, init) => fetch(input, { ...init, headers: { ...init?.headers, ...authorization } });

const results = await auditServer({ url, fetchFn });
console.log(JSON.stringify(results.map(({ id, name, status, reason }) => ({ id, name, status, reason }))));
