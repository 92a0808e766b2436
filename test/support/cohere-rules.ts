import { isObject, parseJson } from "../../src/core/index.js";
import { blocksOf, type CohereMessage, type CohereRequest, type CohereSchema } from "./cohere-wire.js";

const NAME = /^[a-z_]\w*$/i;
const REQUEST_FIELDS = [
  ...["model", "messages", "tools", "tool_choice", "strict_tools", "documents", "citation_options", "response_format"],
  ...["safety_mode", "max_tokens", "stop_sequences", "temperature", "seed", "frequency_penalty", "presence_penalty"],
  ...["k", "p", "logprobs", "thinking", "priority", "stream"],
];
const MESSAGE_FIELDS: Record<string, readonly string[] | undefined> = {
  system: ["content"],
  user: ["content"],
  assistant: ["content", "tool_calls", "tool_plan", "citations"],
  tool: ["content", "tool_call_id"],
};
const UNSUPPORTED = [
  ...["allOf", "oneOf", "not", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["minItems", "maxItems", "minLength", "maxLength", "uniqueItems"],
];

/** Why a request would be refused. The rules come from the SDK's types and public reports, not from a live service. */
export function* cohereFaults(request: CohereRequest): Generator<string> {
  const { messages, tools, tool_choice: choice, response_format: format } = request;
  for (const field of Object.keys(request)) if (!REQUEST_FIELDS.includes(field)) yield `unknown field: ${field}`;
  if (!messages?.length) return yield "messages must not be empty";
  yield* historyFaults(messages);

  if (choice && !["REQUIRED", "NONE"].includes(choice)) yield "tool_choice must be REQUIRED or NONE";
  if (choice && !tools?.length) yield "tool_choice needs tools";
  if (new Set(tools?.map((tool) => tool.function.name)).size < (tools?.length ?? 0)) yield "two tools have one name";
  for (const { function: tool } of tools ?? []) {
    if (!NAME.test(tool.name)) yield `invalid tool name '${tool.name}'`;
    if (tool.parameters?.type !== "object") yield "parameters must be an object";
    else if (request.strict_tools) yield* schemaFaults(tool.parameters);
  }
  if (format && (tools || request.documents)) yield "response_format is not supported with tools or documents";
  if (format && !["text", "json_object"].includes(format.type)) yield "unknown response_format type";
  if (format?.json_schema) yield* schemaFaults(format.json_schema);
}

function* historyFaults(messages: readonly CohereMessage[]): Generator<string> {
  const open = new Set<string | undefined>();
  for (const [index, { role = "", ...message }] of messages.entries()) {
    const at = `invalid message at index ${index}:`;
    const blocks = blocksOf(message);
    const calls = message.tool_calls ?? [];
    for (const field of Object.keys(message)) if (!MESSAGE_FIELDS[role]?.includes(field)) yield `${at} has ${field}`;
    if (role === "tool" && !open.delete(message.tool_call_id)) yield `${at} answers no preceding tool call`;
    if (role !== "tool" && open.size > 0) yield `${at} comes before every tool call has its result`;
    if (calls.length === 0 && blocks.every((block) => block.text === "")) yield `${at} must have content or tool calls`;
    if (calls.length > 0 && blocks.some((block) => block.text)) yield `${at} has text beside its tool calls`;
    if (role !== "user" && blocks.some((block) => block.type === "image_url")) yield `${at} only a user sends images`;
    if (blocks.some((block) => block.text?.isWellFormed() === false)) yield `${at} is not valid Unicode`;
    for (const { id, function: call } of calls) {
      if (!id || open.has(id)) yield `${at} has a call whose id is blank or repeated`;
      if (!NAME.test(call.name)) yield `${at} invalid tool name '${call.name}'`;
      if (!isObject(parseJson(call.arguments ?? ""))) yield `${at} arguments must be a JSON object`;
      open.add(id);
    }
  }
  if (open.size > 0) yield "a tool call has no result";
}

function* schemaFaults(root: CohereSchema): Generator<string> {
  if (root.type !== "object") yield "the top level of a schema must be an object";
  const pending: unknown[] = [root];
  for (const node of pending) {
    if (!isObject(node)) continue;
    pending.push(node.items, ...[node.properties, node.$defs, node.anyOf].flatMap((each) => Object.values(each ?? {})));
    for (const keyword of UNSUPPORTED) if (keyword in node) yield `the schema keyword '${keyword}' is not supported`;
    const requires = Array.isArray(node.required) && node.required.length > 0;
    if (node.type === "object" && !requires) yield "an object must have at least one required field";
  }
}
