import { isObject, parseJson } from "../../src/core/index.js";
import { type Item, partsOf, type ResponsesRequest, seal } from "./openai-responses-wire.js";
import { NAME, schemaFaults } from "./openai-rules.js";

const REQUEST_FIELDS = [
  ...["model", "input", "instructions", "tools", "tool_choice", "parallel_tool_calls", "text", "stream", "store"],
  ...["include", "temperature", "top_p", "max_output_tokens", "reasoning", "prompt_cache_key", "metadata", "user"],
];
const ITEM_FIELDS: Record<string, readonly string[] | undefined> = {
  message: ["role", "content", "phase"],
  reasoning: ["summary", "content", "encrypted_content"],
  function_call: ["call_id", "name", "arguments"],
  function_call_output: ["call_id", "output"],
  web_search_call: ["action"],
};

/**
 * Why a Responses request would be refused. The rules are written from the SDK's types and public error reports, not
 * observed live. `reasonedBy` has the id of the reasoning that led to an item, by that item's `id` and `call_id`.
 */
export function* responsesFaults(
  request: ResponsesRequest,
  reasonedBy: ReadonlyMap<unknown, string>,
): Generator<string> {
  const { input, tools = [], tool_choice: choice, text } = request;
  for (const field of Object.keys(request)) if (!REQUEST_FIELDS.includes(field)) yield `Unknown parameter: '${field}'.`;
  if (!input?.length) return yield "Missing required parameter: 'input'.";
  for (const [index, item] of input.entries()) yield* itemFaults(item, `input[${index}]`);
  yield* orderFaults(input, reasonedBy);

  const functions = tools.filter((tool) => tool.type === "function");
  const names = functions.map((tool) => tool.name);
  if (new Set(names).size < names.length) yield "Invalid 'tools': two functions have one name.";
  if (choice === "required" && tools.length === 0) yield "Tool choice 'required' needs 'tools'.";
  if (typeof choice === "object" && !names.includes(choice.name)) yield "'tool_choice' names no given tool.";
  for (const { name = "", parameters = {}, strict = true } of functions) {
    if (!NAME.test(name)) yield `Invalid function name '${name}'.`;
    yield* schemaFaults(parameters, strict);
  }

  const { type, name = "", schema = {}, strict = false } = text?.format ?? {};
  if (type === "json_object" && !/json/i.test(JSON.stringify(input))) yield "'input' must contain the word 'json'.";
  if (type !== "json_schema") return;
  if (!NAME.test(name)) yield "Invalid name for the output schema.";
  yield* schemaFaults(schema, strict);
}

function* itemFaults(item: Item, at: string): Generator<string> {
  const { type = "message", id: _id, status: _status, ...fields } = item;
  for (const field of Object.keys(fields)) {
    if (!ITEM_FIELDS[type]?.includes(field)) yield `Unknown parameter: '${at}.${field}'.`;
  }
  const content = item.content ?? item.output;
  if (content == null && /^message$|_output$/.test(type)) yield `${at} has no content.`;
  const allowed = item.role === "assistant" ? ["output_text", "refusal"] : ["input_text", "input_image"];
  if (partsOf(content).some((part) => !allowed.includes(part.type))) yield `${at} has a part of the wrong type.`;
  const texts = typeof content === "string" ? [content] : partsOf(content).map((part) => part.text);
  if (texts.some((text) => text?.isWellFormed() === false)) yield `${at} is not valid Unicode.`;
  if (type === "reasoning" && !item.encrypted_content) yield `Item with id '${item.id}' not found.`;
  if (type === "reasoning" && item.encrypted_content !== seal(item))
    yield "The encrypted content could not be verified.";
  if (type !== "function_call") return;
  if (!item.call_id || item.call_id.length > 64) yield `${at}.call_id is blank or over 64 characters.`;
  if (!NAME.test(item.name ?? "")) yield `${at}: invalid function name '${item.name}'.`;
  if (!isObject(parseJson(item.arguments ?? ""))) yield `${at}: arguments must be a JSON object.`;
}

/** Stricter than OpenAI in one way: a call is refused without its reasoning even when it comes with no item id. */
function* orderFaults(input: readonly Item[], reasonedBy: ReadonlyMap<unknown, string>): Generator<string> {
  const open = new Set<string | undefined>();
  const ids = input.flatMap((item) => item.id ?? []);
  if (new Set(ids).size < ids.length) yield "Duplicate item found.";
  for (const [index, { type, id, call_id }] of input.entries()) {
    if (type === "function_call_output") {
      if (!open.delete(call_id)) yield `No tool call found for function call output with call_id ${call_id}.`;
      continue;
    }
    if (type === "function_call") open.add(call_id);
    if (type === "reasoning" && !input[index + 1]?.id) {
      yield `Item '${id}' of type 'reasoning' was provided without its required following item.`;
    }
    const reasoning = reasonedBy.get(id ?? call_id);
    if (reasoning && input[index - 1]?.id !== reasoning) {
      yield `Item '${id ?? call_id}' was provided without its required 'reasoning' item: '${reasoning}'.`;
    }
  }
  if (open.size > 0) yield `No tool output found for function call ${[...open].join(", ")}.`;
}
