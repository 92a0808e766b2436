import { type ChatMessage, type ChatOptions, SpineError } from "../../core/index.js";
import { callsIn, NameMap, toolNameRule } from "../remote/index.js";
import type { Fields } from "./loose.js";
import { type CallContext, toWireMessages } from "./messages.js";
import { askFormat, withInstruction } from "./response-format.js";
import { toolParameters } from "./schemas.js";

/** Covers past calls too: a history may name tools that are no longer offered. */
export function toolNames(messages: readonly ChatMessage[], { tools = [] }: ChatOptions): NameMap {
  const names = [...tools, ...callsIn(messages)].map((each) => each.function.name);
  return new NameMap(toolNameRule(/^[\w-]+$/, 64), names);
}

/** The body of a request. Nothing is sent that was not asked for: models differ in the settings that they refuse. */
export function toRequest(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  context: CallContext,
  stream: boolean,
): Fields {
  const { model, dialect, names } = context;
  const {
    tools: vendorTools,
    stream: _stream,
    stream_options: streamOptions,
    ...extra
  } = options.providerOptions ?? {};
  const { format, instruction } = askFormat(options.responseFormat, messages, dialect);
  const limited = "max_tokens" in extra || "max_completion_tokens" in extra;
  const usual = dialect.streamOptions ? { include_usage: true } : undefined;
  const body = {
    model,
    messages: toWireMessages(withInstruction(messages, instruction), context),
    ...toolFields(options, vendorTools, names),
    response_format: format,
    temperature: options.temperature,
    [dialect.maxTokensField]: limited ? undefined : options.maxTokens,
    stop: options.stop?.length ? options.stop : undefined,
    ...extra,
    ...(stream && { stream, stream_options: streamOptions ?? usual }),
  };
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== undefined));
}

/** Tools that the vendor runs itself come in `providerOptions.tools`, and are offered beside the agent's. */
function toolFields({ tools: own = [], toolChoice }: ChatOptions, vendorTools: unknown, names: NameMap) {
  const functions = own.map(({ function: { name, description, parameters, ...rest } }) => ({
    type: "function",
    function: {
      ...rest,
      name: names.toWire(name),
      ...(description && { description }),
      parameters: toolParameters(name, parameters),
    },
  }));
  const tools = [...functions, ...[vendorTools ?? []].flat()];
  const named = typeof toolChoice === "object" ? toolChoice.function.name : undefined;
  const possible = named === undefined ? tools.length > 0 : own.some((tool) => tool.function.name === named);
  if (!possible && (named !== undefined || toolChoice === "required")) {
    const wanted = named === undefined ? "a tool call, but no tools are" : `the tool "${named}", which is not`;
    throw new SpineError("invalid_request", `toolChoice asks for ${wanted} offered. Add it to tools, or use "auto".`);
  }
  // An empty list is refused, and so is a choice without a list.
  if (tools.length === 0) return undefined;
  const choice = named === undefined ? toolChoice : { type: "function", function: { name: names.toWire(named) } };
  return { tools, tool_choice: choice };
}
