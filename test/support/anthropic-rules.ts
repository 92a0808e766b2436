import type { WireBlock, WireRequest, WireTurn } from "./anthropic-wire.js";

// What the Messages API refuses, written from the SDK's types and from public reports rather than from a live service.

const FIELDS = [
  ...["model", "max_tokens", "messages", "system", "tools", "tool_choice", "thinking", "output_config", "stream"],
  ...["temperature", "top_p", "top_k", "stop_sequences", "metadata", "cache_control", "container", "service_tier"],
];
const BLOCK_FIELDS: Record<string, readonly string[]> = {
  text: ["text", "citations"],
  image: ["source"],
  thinking: ["thinking", "signature"],
  redacted_thinking: ["data"],
  tool_use: ["id", "name", "input", "caller"],
  tool_result: ["tool_use_id", "content", "is_error"],
  server_tool_use: ["id", "name", "input", "caller"],
  web_search_tool_result: ["tool_use_id", "content", "caller"],
};
const KEYWORDS = [
  ...["type", "title", "description", "enum", "const", "anyOf", "allOf", "$ref", "$defs", "format"],
  ...["properties", "required", "additionalProperties", "items", "minItems"],
];

export const signatureOf = (thinking: string) => Buffer.from(`signed by anthropic: ${thinking}`).toString("base64");

const isThinking = (block?: WireBlock) => block?.type === "thinking" || block?.type === "redacted_thinking";
const ofType = (turn: WireTurn | undefined, type: string) => turn?.content.filter((block) => block.type === type) ?? [];

export function* faultsIn(request: WireRequest): Iterable<string> {
  const { messages, tools = [], tool_choice: choice, thinking } = request;
  for (const field of Object.keys(request))
    if (!FIELDS.includes(field)) yield `${field}: Extra inputs are not permitted`;
  if (!(request.max_tokens >= 1)) yield "max_tokens: Field required";
  if (messages[0]?.role !== "user") yield 'messages: first message must use the "user" role';
  for (const block of request.system ?? []) yield* blockFaults(block);
  for (const at of messages.keys()) yield* turnFaults(messages, at);

  const calls = messages.flatMap((turn) => ofType(turn, "tool_use"));
  if (new Set(calls.map(({ id }) => id)).size < calls.length) yield "`tool_use` ids must be unique";
  if (tools.length === 0 && (calls.length > 0 || choice)) yield "tool blocks and tool_choice require `tools`";
  if (new Set(tools.map(({ name }) => name)).size < tools.length) yield "tools: Tool names must be unique";
  for (const { name, type, input_schema: schema } of tools) {
    if (!/^[\w-]{1,128}$/.test(name)) yield "tools.name: String should match pattern";
    if (!type && schema?.type !== "object") yield "tools.input_schema.type: Input should be 'object'";
    if (schema?.anyOf || schema?.oneOf || schema?.allOf) yield "input_schema does not support unions at the top level";
  }
  if (choice?.type === "tool" && !tools.some(({ name }) => name === choice.name)) yield "tool_choice: Tool not found";
  if (request.output_config?.format) yield* schemaFaults(request.output_config.format.schema);

  if (thinking?.type !== "enabled") return;
  if (request.max_tokens <= Number(thinking.budget_tokens)) yield "`max_tokens` must be greater than `budget_tokens`";
  if (choice?.type === "any" || choice?.type === "tool")
    yield "Thinking may not be enabled when tool_choice forces use";
  const asked = messages.findLastIndex((turn) => turn.role === "user" && ofType(turn, "tool_result").length === 0);
  const begun = messages[asked + 1];
  if (begun && !isThinking(begun.content[0])) yield "a final `assistant` message must start with a thinking block";
}

function* turnFaults(messages: readonly WireTurn[], at: number): Iterable<string> {
  const turn = messages[at] as WireTurn;
  const { role, content } = turn;
  if (role !== "user" && role !== "assistant") yield `Unexpected role "${role}"`;
  if (Object.keys(turn).length > 2) yield "messages: Extra inputs are not permitted";
  if (content.length === 0) yield "all messages must have non-empty content";
  for (const block of content) yield* blockFaults(block);
  if (isThinking(content.at(-1))) yield "The final block in an assistant message cannot be `thinking`";
  if (content.some(isThinking) && !isThinking(content[0])) yield "the first block must be `thinking`";
  if (role === "assistant" && at === messages.length - 1 && content.at(-1)?.type === "text") {
    yield "This model does not support assistant message prefill";
  }

  const results = ofType(turn, "tool_result").map((block) => block.tool_use_id);
  const calls = ofType(messages[at - 1], "tool_use").map((block) => block.id);
  if (results.some((id) => !calls.includes(id))) yield "unexpected `tool_use_id` found in `tool_result` blocks";
  if (new Set(results).size < results.length) yield "each tool_use must have a single result";
  const next = messages[at + 1]?.content ?? [];
  const leading = next.slice(0, ofType(turn, "tool_use").length).map((block) => block.tool_use_id);
  if (ofType(turn, "tool_use").some(({ id }) => !leading.includes(id))) {
    yield "`tool_use` ids were found without `tool_result` blocks immediately after";
  }
}

function* blockFaults(block: WireBlock): Iterable<string> {
  const { type, cache_control: _cache, ...fields } = block;
  const known = BLOCK_FIELDS[type];
  if (!known || Object.keys(fields).some((field) => !known.includes(field)))
    yield `${type}: Extra inputs are not permitted`;
  if (type === "text" && !block.text?.trim()) yield "text content blocks must contain non-whitespace text";
  if (block.text?.isWellFormed() === false) yield "The request body is not valid JSON: no low surrogate in string";
  if (type === "thinking" && block.signature !== signatureOf(String(block.thinking))) {
    yield "Invalid `signature` in `thinking` block";
  }
  if (type === "tool_use") {
    if (![block.id, block.name].every((each) => /^[\w-]+$/.test(each ?? "")))
      yield "tool_use: String should match pattern";
    if (block.input?.constructor !== Object) yield "tool_use.input: Input should be a valid dictionary";
  }
  if (type === "tool_result") {
    const content = (block.content ?? []) as WireBlock[];
    if (block.is_error && content.length === 0) yield "content cannot be empty if `is_error` is true";
    for (const inner of content) yield* blockFaults(inner);
  }
  const media = (block.source as { media_type?: string } | undefined)?.media_type;
  if (media !== undefined && !/^image\/(?:jpeg|png|gif|webp)$/.test(media)) yield "media_type: Input is not supported";
}

export function* schemaFaults(schema: Record<string, unknown>): Iterable<string> {
  for (const keyword of Object.keys(schema)) if (!KEYWORDS.includes(keyword)) yield `'${keyword}' is not supported`;
  if (schema.type === "object" && schema.additionalProperties !== false) yield "'additionalProperties' must be false";
  if (Number(schema.minItems) > 1) yield "'minItems' other than 0 or 1 is not supported";
  if (!["type", "anyOf", "allOf", "enum", "const", "$ref"].some((keyword) => keyword in schema)) yield "missing 'type'";
  const groups = [schema.properties, schema.$defs, schema.anyOf, schema.allOf, schema.items && [schema.items]];
  for (const inner of groups.flatMap((group) => Object.values(group ?? {})))
    yield* schemaFaults(inner as typeof schema);
}
