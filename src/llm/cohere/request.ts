import type { ChatMessage, ChatOptions } from "../../core/index.js";
import { chosenTool, defined, type Fields, type NameMap, withInstruction } from "../remote/index.js";
import { toWireMessages } from "./messages.js";
import { askFormat, toolParameters } from "./schemas.js";

/** Cohere takes no hyphen in a tool's name, and no leading digit. */
export const TOOL_NAME = /^[a-z_]\w*$/i;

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
  return defined(body);
}

function toolFields(options: ChatOptions, extra: unknown, names: NameMap, strict: boolean) {
  const { tools: own = [], toolChoice } = options;
  const vendorTools = [extra ?? []].flat();
  // Cohere cannot name a tool, so it is given only that one and made to call.
  const named = chosenTool(options, { count: vendorTools.length });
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
  const tools = named === undefined ? [...functions, ...vendorTools] : functions;
  if (tools.length === 0) return undefined;
  const forced = named !== undefined || toolChoice === "required";
  return { tools, toolChoice: forced ? "REQUIRED" : toolChoice === "none" ? "NONE" : undefined };
}
