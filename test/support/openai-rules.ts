import { isObject, parseJson } from "../../src/core/index.js";
import type { WireMessage, WireRequest, WireSchema } from "./openai-wire.js";

export const NAME = /^[\w-]{1,64}$/;
const REQUEST_FIELDS = [
  ...["model", "messages", "tools", "tool_choice", "parallel_tool_calls", "response_format", "stream"],
  ...["stream_options", "temperature", "top_p", "max_tokens", "max_completion_tokens", "stop", "seed", "n", "user"],
  ...["reasoning_effort", "prompt_cache_key", "web_search_options", "metadata", "store"],
];
const MESSAGE_FIELDS: Record<string, readonly string[] | undefined> = {
  system: ["content", "name"],
  developer: ["content", "name"],
  user: ["content", "name"],
  assistant: ["content", "name", "refusal", "tool_calls"],
  tool: ["content", "tool_call_id"],
};

/**
 * Why a request would be refused. The rules are written from OpenAI's documentation and error reports, not observed
 * live. Unknown message fields and broken arguments are refused too, as stricter compatible servers do.
 */
export function* faultsIn(request: WireRequest): Generator<string> {
  const { model, messages, tools, tool_choice: choice, response_format: format } = request;
  for (const field of Object.keys(request)) {
    if (!REQUEST_FIELDS.includes(field)) yield `Unrecognized request argument supplied: ${field}`;
  }
  if (!messages?.length) return yield "Invalid 'messages': empty array.";
  if (request.stream_options && !request.stream) yield "'stream_options' is only valid when 'stream' is enabled.";
  if (/^(?:o\d|gpt-5)/.test(model)) {
    if ("max_tokens" in request) yield "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    if ("stop" in request) yield "Unsupported parameter: 'stop' is not supported with this model.";
  }
  if ("max_tokens" in request && "max_completion_tokens" in request) yield "Set only one output limit.";
  yield* historyFaults(messages);

  if (tools?.length === 0) yield "Invalid 'tools': empty array.";
  if (choice && !tools) yield "'tool_choice' is only valid when 'tools' are specified.";
  const names = tools?.map((tool) => tool.function.name) ?? [];
  if (new Set(names).size < names.length) yield "Invalid 'tools': two functions have one name.";
  if (typeof choice === "object" && !names.includes(choice.function.name)) yield "'tool_choice' names no given tool.";
  for (const { function: tool } of tools ?? []) {
    if (!NAME.test(tool.name)) yield `Invalid function name '${tool.name}'.`;
    if (tool.parameters) yield* schemaFaults(tool.parameters, false);
  }

  if (format?.type === "json_object" && !/json/i.test(JSON.stringify(messages))) {
    yield "'messages' must contain the word 'json' in some form.";
  }
  if (format?.json_schema) {
    if (!NAME.test(format.json_schema.name)) yield "Invalid name for the output schema.";
    yield* schemaFaults(format.json_schema.schema, format.json_schema.strict === true);
  }
}

function* historyFaults(messages: readonly WireMessage[]): Generator<string> {
  const open = new Set<string | undefined>();
  for (const [index, { role, ...message }] of messages.entries()) {
    const at = `messages[${index}]`;
    const { content, tool_calls: calls } = message;
    for (const field of Object.keys(message)) {
      if (!MESSAGE_FIELDS[role]?.includes(field)) yield `${at}: property '${field}' is unsupported.`;
    }
    if (role === "tool" && !open.delete(message.tool_call_id)) yield `${at} answers no preceding tool call.`;
    if (role !== "tool" && open.size > 0) yield `${at} comes before every tool call has its result.`;
    if (content == null && !calls) yield `${at}: expected a string as content, got null.`;
    if (calls?.length === 0) yield `${at}.tool_calls: empty array.`;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
    if (role !== "user" && parts.some((part) => part.type !== "text")) yield `${at}: only a user may send images.`;
    if (parts.some((part) => part.text?.isWellFormed() === false)) yield `${at} is not valid Unicode.`;
    for (const { id, function: call } of calls ?? []) {
      if (!id || id.length > 40 || open.has(id)) yield `${at} has a call whose id is blank, over 40 or repeated.`;
      if (!NAME.test(call.name)) yield `${at}: invalid function name '${call.name}'.`;
      if (!isObject(parseJson(call.arguments))) yield `${at}: arguments must be a JSON object.`;
      open.add(id);
    }
  }
  if (open.size > 0) yield "A tool call has no result.";
}

export function* schemaFaults(root: WireSchema, strict: boolean): Generator<string> {
  if (root.type !== "object" || ["anyOf", "oneOf", "allOf", "enum", "not"].some((keyword) => keyword in root)) {
    yield "Invalid schema: the top level must be a plain object.";
  }
  const pending: unknown[] = [root];
  for (const node of pending) {
    if (!isObject(node)) continue;
    const properties = Object.keys(node.properties ?? {});
    pending.push(node.items, ...[node.properties, node.$defs, node.anyOf].flatMap((each) => Object.values(each ?? {})));
    if (node.type === "array" && !node.items) yield "Invalid schema: array schema missing items.";
    if (!strict) continue;
    for (const keyword of ["oneOf", "allOf", "not", "default", "propertyNames", "uniqueItems"]) {
      if (keyword in node) yield `Invalid schema: '${keyword}' is not permitted.`;
    }
    if (!node.type && !node.anyOf && !node.$ref) yield "Invalid schema: it must have a 'type' key.";
    if (node.type !== "object") continue;
    if (node.additionalProperties !== false) yield "Invalid schema: 'additionalProperties' must be false.";
    const required = Array.isArray(node.required) ? node.required : [];
    if (properties.some((name) => !required.includes(name))) yield "Invalid schema: every property must be required.";
  }
}
