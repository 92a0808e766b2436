import { type ChatMessage, type ChatOptions, SpineError } from "../../core/index.js";
import { callsIn, NameMap, toolNameRule } from "../remote/index.js";
import type { Fields } from "./loose.js";
import { toolParameters } from "./schemas.js";

/** Covers past calls too: a history may name tools that are no longer offered. */
export function toolNames(messages: readonly ChatMessage[], { tools = [] }: ChatOptions): NameMap {
  const names = [...tools, ...callsIn(messages)].map((each) => each.function.name);
  return new NameMap(toolNameRule(/^[\w-]+$/, 64), names);
}

/**
 * Tools that the vendor runs itself come in `providerOptions.tools`, and are offered beside the agent's.
 * `asFunction` gives a definition or a choice the shape that the API has for it.
 */
export function toolFields(
  { tools: own = [], toolChoice }: ChatOptions,
  vendorTools: unknown,
  names: NameMap,
  asFunction: (fields: Fields) => Fields,
) {
  const functions = own.map(({ function: { name, description, parameters, ...rest } }) =>
    asFunction({
      ...rest,
      name: names.toWire(name),
      ...(description && { description }),
      parameters: toolParameters(name, parameters),
    }),
  );
  const tools = [...functions, ...[vendorTools ?? []].flat()];
  const named = typeof toolChoice === "object" ? toolChoice.function.name : undefined;
  const possible = named === undefined ? tools.length > 0 : own.some((tool) => tool.function.name === named);
  if (!possible && (named !== undefined || toolChoice === "required")) {
    const wanted = named === undefined ? "a tool call, but no tools are" : `the tool "${named}", which is not`;
    throw new SpineError("invalid_request", `toolChoice asks for ${wanted} offered. Add it to tools, or use "auto".`);
  }
  // An empty list is refused, and so is a choice without a list.
  if (tools.length === 0) return undefined;
  const choice = named === undefined ? toolChoice : asFunction({ name: names.toWire(named) });
  return { tools, tool_choice: choice };
}
