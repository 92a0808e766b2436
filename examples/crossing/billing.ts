// An agent that is served over A2A and takes its tools from an MCP server. It runs until its standard input ends, so
// it does not outlive the process that started it, however that one stops.
import { once } from "node:events";
import { FunctionCallingAgent, ScriptedProvider, textOf, withTraits } from "spineagent";
import { serveA2A } from "spineagent/a2a";
import { mcpClients, mcpTools } from "spineagent/mcp";
import { scriptPath } from "./script-path.js";

const payments = mcpClients.make("stdio", {
  command: process.execPath,
  args: [...process.execArgv, scriptPath("./payments"), ...process.argv.slice(2)],
});
const tools = (await mcpTools(payments)).map((tool) => withTraits(tool, { needsApproval: true }));

const model = new ScriptedProvider((messages) => {
  const last = messages.at(-1);
  const text = textOf(last?.content);
  if (last?.role === "tool") return last.is_error ? "The refund was not made." : text;
  return { toolCalls: [{ name: "refund", arguments: { order: /[A-Z]\d+/.exec(text)?.[0] } }] };
});

const server = await serveA2A(new FunctionCallingAgent("billing", model, tools, { description: "Refunds orders." }));
process.send?.(server.url);

await once(process.stdin.resume(), "end");
await server.close();
await payments.close();
