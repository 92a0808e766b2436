import { type ChatMessage, type ChatOptions, SpineError } from "../../core/index.js";
import { defined, type Fields, fieldsOf, withInstruction } from "../remote/index.js";
import type { CallContext } from "./messages.js";
import { askFormat } from "./response-format.js";
import { toInput } from "./responses-input.js";
import { toolFields } from "./tools.js";

/** The body of a Responses request. It holds the whole conversation, and asks the server to keep none of it. */
export function toResponsesRequest(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  context: CallContext,
  stream: boolean,
): Fields {
  if (options.stop?.length) {
    throw new SpineError(
      "invalid_request",
      'The Responses API has no stop sequences. Remove stop, or use api: "chat".',
    );
  }
  const { model, dialect, names } = context;
  const {
    tools: vendorTools,
    stream: _stream,
    stream_options,
    include,
    text,
    ...extra
  } = options.providerOptions ?? {};
  const { format, instruction } = askFormat(options.responseFormat, messages, dialect);
  const flatFormat = format?.type === "json_schema" ? { type: format.type, ...format.json_schema } : format;
  const included = new Set([dialect.encryptedReasoning ? "reasoning.encrypted_content" : [], include ?? []].flat());
  return defined({
    model,
    input: toInput(withInstruction(messages, instruction), context),
    ...toolFields(options, vendorTools, names, asFunction),
    text: flatFormat ? { format: flatFormat, ...fieldsOf(text) } : text,
    temperature: options.temperature,
    max_output_tokens: options.maxTokens,
    store: false,
    include: included.size > 0 ? [...included] : undefined,
    ...extra,
    ...(stream && { stream, stream_options }),
  });
}

/** Unless told otherwise, this API makes a tool strict, and so every optional argument required. */
function asFunction(fields: Fields): Fields {
  return { type: "function", ...("parameters" in fields && { strict: false }), ...fields };
}
