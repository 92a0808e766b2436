import type { ChatMessage, ChatOptions } from "../../core/index.js";
import { defined, type Fields, withInstruction } from "../remote/index.js";
import { type CallContext, toWireMessages } from "./messages.js";
import { askFormat } from "./response-format.js";
import { toolFields } from "./tools.js";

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
    ...toolFields(options, vendorTools, names, (fields) => ({ type: "function", function: fields })),
    response_format: format,
    temperature: options.temperature,
    [dialect.maxTokensField]: limited ? undefined : options.maxTokens,
    stop: options.stop?.length ? options.stop : undefined,
    ...extra,
    ...(stream && { stream, stream_options: streamOptions ?? usual }),
  };
  return defined(body);
}
