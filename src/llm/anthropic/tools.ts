import type { ChatMessage, ChatOptions, ToolDefinition } from "../../core/index.js";
import { callsIn, chosenTool, type NameMap, objectRoot } from "../remote/index.js";
import { fitClaudeSchema } from "./schema.js";

export interface OfferedTools {
  readonly tools?: readonly object[];
  readonly choice?: { readonly type: "auto" | "none" | "any" | "tool"; readonly name?: string };
}

/** Tools that Anthropic runs itself come in `providerOptions.tools`, and are offered beside the agent's. */
export function offerTools(messages: readonly ChatMessage[], options: ChatOptions, names: NameMap): OfferedTools {
  const { tools: own = [], toolChoice, providerOptions } = options;
  const tools = [...own.map((tool) => toTool(tool, names)), ...([providerOptions?.tools ?? []].flat() as object[])];
  const named = chosenTool(options, { count: tools.length - own.length });
  if (tools.length === 0) {
    // Past calls are refused in a request that defines no tools, so theirs are defined but forbidden.
    const past = new Set(callsIn(messages).map((call) => call.function.name));
    const stubs = Array.from(past, (name) => toTool({ type: "function", function: { name } }, names));
    return stubs.length > 0 ? { tools: stubs, choice: { type: "none" } } : {};
  }
  if (typeof toolChoice === "string")
    return { tools, choice: { type: toolChoice === "required" ? "any" : toolChoice } };
  return { tools, choice: named === undefined ? undefined : { type: "tool", name: names.toWire(named) } };
}

/** Claude's limits on schemas bind only a strict tool. */
function toTool({ function: tool }: ToolDefinition, names: NameMap): object {
  const what = `the tool "${tool.name}"`;
  const schema = objectRoot(tool.parameters ?? {}, what);
  const strict = "strict" in tool && tool.strict === true;
  return {
    name: names.toWire(tool.name),
    ...(tool.description && { description: tool.description }),
    input_schema: strict ? fitClaudeSchema(schema, what) : schema,
    ...(strict && { strict }),
  };
}
