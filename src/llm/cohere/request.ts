import { type ChatMessage, type ChatOptions, SpineError } from "../../core/index.js";
import type { Fields } from "../openai/loose.js";
import { withInstruction } from "../openai/response-format.js";
import { callsIn, NameMap, toolNameRule } from "../remote/index.js";
import { toWireMessages } from "./messages.js";
import { askFormat, toolParameters } from "./schemas.js";

/** Covers past calls too: a history may name tools that are no longer offered. */
export function toolNames(messages: readonly ChatMessage[], { tools = [] }: ChatOptions): NameMap {
  const names = [...tools, ...callsIn(messages)].map((each) => each.function.name);
  return new NameMap(toolNameRule(/^[a-z_]\w*$/i, 64), names);
}

/** The SDK renames the fields that it knows and passes on the rest, in order, so `providerOptions` has the last word. */
export function toRequest(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  model: string,
  names: NameMap,
): Fields {
  const { tools: extraTools, ...extra } = options.providerOptions ?? {};
  const offered = toolFields(options, extraTools, names, Boolean(extra.strictTools ?? extra.strict_tools));
  const grounded = offered !== undefined || [extra.documents ?? []].flat().length > 0;
  const { format, instruction } = askFormat(options.responseFormat, grounded);
  const body = {
    model,
    messages: toWireMessages(withInstruction(messages, instruction), model, names),
    ...offered,
    responseFormat: format,
    temperature: options.temperature,
    maxTokens: options.maxTokens,
    stopSequences: options.stop?.length ? [options.stop].flat() : undefined,
    ...extra,
  };
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== undefined));
}

function toolFields({ tools: own = [], toolChoice }: ChatOptions, extra: unknown, names: NameMap, strict: boolean) {
  // Cohere cannot name a tool, so it is given only that one and made to call.
  const named = typeof toolChoice === "object" ? toolChoice.function.name : undefined;
  const functions = own
    .filter((tool) => named === undefined || tool.function.name === named)
    .map(({ function: { name, description, parameters } }) => ({
      type: "function",
      function: {
        name: names.toWire(name),
        description: description?.toWellFormed() || name,
        parameters: toolParameters(name, parameters, strict),
      },
    }));
  const tools = named === undefined ? [...functions, ...[extra ?? []].flat()] : functions;
  const forced = named !== undefined || toolChoice === "required";
  if (tools.length > 0) return { tools, toolChoice: forced ? "REQUIRED" : toolChoice === "none" ? "NONE" : undefined };
  if (!forced) return undefined;
  const wanted = named === undefined ? "a tool call, but no tools are" : `the tool "${named}", which is not`;
  throw new SpineError("invalid_request", `toolChoice asks for ${wanted} offered. Add it to tools, or use "auto".`);
}
