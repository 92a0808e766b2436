import { type ChatMessage, type ChatOptions, SpineError, type ToolDefinition } from "../../core/index.js";
import { callsIn, NameMap, objectRoot, toolNameRule } from "../remote/index.js";
import { fitClaudeSchema } from "./schema.js";

export interface OfferedTools {
  readonly tools?: readonly object[];
  readonly choice?: { readonly type: "auto" | "none" | "any" | "tool"; readonly name?: string };
}

/** Covers past calls too: a history may name tools that are no longer offered. */
export function toolNames(messages: readonly ChatMessage[], { tools = [] }: ChatOptions): NameMap {
  const names = [...tools, ...callsIn(messages)].map((each) => each.function.name);
  return new NameMap(toolNameRule(/^[\w-]+$/, 64), names);
}

/** Tools that Anthropic runs itself come in `providerOptions.tools`, and are offered beside the agent's. */
export function offerTools(messages: readonly ChatMessage[], options: ChatOptions, names: NameMap): OfferedTools {
  const { tools: own = [], toolChoice, providerOptions } = options;
  const tools = [...own.map((tool) => toTool(tool, names)), ...([providerOptions?.tools ?? []].flat() as object[])];
  const named = typeof toolChoice === "object" ? toolChoice.function.name : undefined;
  const possible = named === undefined ? tools.length > 0 : own.some((tool) => tool.function.name === named);
  if (!possible && (named !== undefined || toolChoice === "required")) {
    const wanted = named === undefined ? "a tool call, but no tools are" : `the tool "${named}", which is not`;
    throw new SpineError("invalid_request", `toolChoice asks for ${wanted} offered. Add it to tools, or use "auto".`);
  }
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
