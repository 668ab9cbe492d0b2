// Asks three questions through the official SDK, and prints a line for each.
// Usage: client.mjs stdio PROGRAM, or client.mjs http URL TOKEN
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [kind, target, token] = process.argv.slice(2);
const client = new Client({ name: "typescript sdk", version: "1" });
await client.connect(
  kind === "stdio"
    ? new StdioClientTransport({ command: target, args: ["mcp"], env: process.env })
    : new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }),
);

// Once it has listed the tools, the SDK checks each result against its schema.
const { tools } = await client.listTools();
console.log(tools.map((tool) => tool.name).join(" "));

const call = (name, args, options) => client.callTool({ name, arguments: args }, undefined, { timeout: 120_000, ...options });

let progressed = false;
let result = await call("clarify", { question: "Which database?", choices: ["Postgres", { label: "SQLite" }] }, { onprogress: () => (progressed = true) });
console.log(result.structuredContent.status, "progress", progressed);
result = await call("clarify_wait", { id: result.structuredContent.id });
console.log(result.structuredContent.status, result.structuredContent.user_response);

const abort = new AbortController();
await call("clarify", { question: "Never mind?" }, { signal: abort.signal, onprogress: () => abort.abort() }).catch(() => console.log("aborted"));

result = await call("clarify", { question: "Which features?", choices: ["Auth", "Search"], multi_select: true });
console.log(JSON.stringify(result.structuredContent.user_response));
await client.close();
