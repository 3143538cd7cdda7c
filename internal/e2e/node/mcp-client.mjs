// Uses an MCP server through the TypeScript SDK, and prints all that it saw.
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateMessageRequestSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const { command, env, url, token, calls } = await json(process.stdin);
const client = new Client({ name: "test", version: "1" }, { capabilities: { sampling: {}, elicitation: { form: {} } } });
client.setRequestHandler(CreateMessageRequestSchema, () => ({ model: "m", role: "assistant", content: { type: "text", text: "sampled" } }));
client.setRequestHandler(ElicitRequestSchema, () => ({ action: "decline" }));
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command: command[0], args: command.slice(1), env }),
);

const offers = client.getServerCapabilities();
const seen = { server: client.getServerVersion(), instructions: client.getInstructions(), offers, tools: await client.listTools(), results: [] };
if (offers.prompts) seen.prompts = await client.listPrompts();
if (offers.resources) {
  seen.resources = await client.listResources();
  seen.resource = await client.readResource({ uri: seen.resources.resources[0].uri });
}
for (const call of calls ?? []) {
  const progress = [];
  const result = await client.callTool(call, undefined, { onprogress: (step) => progress.push(step) });
  seen.results.push({ result, firstProgress: progress[0] }); // the SDK drops a step that comes together with the result
}
console.log(JSON.stringify(seen));
await client.close();
