import type { Tool, ToolConfiguration, ToolInputSchema } from "@aws-sdk/client-bedrock-runtime";
import type { ChatMessage, ChatOptions, ToolDefinition } from "../../core/index.js";
import { callsIn, chosenTool, type NameMap, objectRoot } from "../remote/index.js";
import type { CallContext } from "./messages.js";

interface AskedTools {
  /** Without it, the calls and results in the history must be told as text. */
  readonly toolConfig?: ToolConfiguration & { tools: Tool[] };
  /** What the prompt must say for a choice that the model cannot be held to. */
  readonly instruction?: string;
}

const WITHDRAWN = "No longer available. Do not call it.";

export function askTools(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  vendorTools: readonly Tool[],
  { names, abilities }: CallContext,
): AskedTools {
  const { tools: own = [], toolChoice } = options;
  // Converse has no such choice, and a model may call whatever it is shown.
  if (toolChoice === "none") return {};
  const specOf = (tool: ToolDefinition["function"]) => toolSpec(tool, names);
  const tools = [...own.map((tool) => specOf(tool.function)), ...vendorTools];
  const named = chosenTool(options, { count: vendorTools.length });
  const chosen = own.find((tool) => tool.function.name === named)?.function;

  if (tools.length === 0) {
    // A history with tool blocks is refused unless some tool is listed.
    const past = [...new Set(callsIn(messages).map((call) => call.function.name))];
    const standIns = past.map((name) => specOf({ name, description: WITHDRAWN }));
    return past.length > 0 && abilities.tools ? { toolConfig: { tools: standIns } } : {};
  }
  if (!chosen && toolChoice !== "required") return { toolConfig: { tools } };
  if (chosen && abilities.forcing === "tool") {
    return { toolConfig: { tools, toolChoice: { tool: { name: names.toWire(chosen.name) } } } };
  }
  const offered = chosen ? [specOf(chosen)] : tools;
  if (abilities.forcing !== "none") return { toolConfig: { tools: offered, toolChoice: { any: {} } } };
  return { toolConfig: { tools: offered }, instruction: "You must call a tool in your next reply." };
}

function toolSpec({ name, description, parameters = {}, ...rest }: ToolDefinition["function"], names: NameMap): Tool {
  const inputSchema = { json: objectRoot(parameters, `the tool "${name}"`) } as ToolInputSchema;
  return { toolSpec: { ...rest, name: names.toWire(name), ...(description?.trim() && { description }), inputSchema } };
}
