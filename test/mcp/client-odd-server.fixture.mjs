// A 2025 server over stdio, written by hand so that it can break the rules. Its arguments name further bad habits.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const habits = process.argv.slice(2);
const family = [process.pid];
if (habits.includes("stubborn")) {
  const stay = 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 60_000);';
  for (const detached of [false, true])
    family.push(spawn(process.execPath, ["-e", stay], { detached, stdio: "ignore" }).pid);
  process.on("SIGTERM", () => {});
}

const inputSchema = { type: "object" };
const tools = [
  {
    name: "echo",
    inputSchema: { type: "object", properties: { text: { type: "string" } } },
    annotations: { readOnlyHint: true },
  },
  { name: "broken", inputSchema: { type: "string" } },
  null,
  { name: "family", description: null },
  { name: "a.b", inputSchema, outputSchema: { type: "object", properties: { x: { $ref: "#/nowhere" } } } },
  { name: "a/b", inputSchema, outputSchema: { type: "object", required: ["y"] } },
  ...["where", "ask", "silent"].map((name) => ({ name, inputSchema })),
];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });

console.log("Starting up, on the wrong stream.");
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result, error } = JSON.parse(line);
  if (error) send({ id: JSON.parse(id), error });
  else if (result) send({ id: JSON.parse(id), result: text(JSON.stringify(result.content)) });
  else if (id === undefined || params?.name === "silent") continue;
  else if (method === "initialize") {
    send({
      id,
      result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "odd", version: "1" } },
    });
  } else if (method === "tools/list")
    send({ id, result: habits.includes("endless") ? { tools: [], nextCursor: `${id % 2}` } : { tools } });
  else if (method !== "tools/call") {
    if (habits.includes("touchy")) process.exit(1);
    send({ id, error: { code: -32601, message: "No such method." } });
  } else if (params.name === "ask") {
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    send({ id: JSON.stringify(id), method: "elicitation/create", params: { message: "Name?", requestedSchema } });
  } else if (params.name === "echo") send({ id, result: text(params.arguments.text) });
  else if (params.name === "family") send({ id, result: text(JSON.stringify(family)) });
  else if (params.name === "where")
    send({ id, result: text(JSON.stringify({ cwd: process.cwd(), habits, key: process.env.KEY })) });
  else send({ id, result: { content: [{ type: "hologram" }], structuredContent: { x: 1 } } });
}
