import { hashOf, isObject } from "../../src/core/index.js";
import { functionsIn, PLACEHOLDER, type WirePart, type WireRequest, type WireSchema } from "./gemini-wire.js";

const NAME = /^[a-z_][\w.:-]{0,127}$/i;
const REQUEST_FIELDS = [
  ...["contents", "systemInstruction", "tools", "toolConfig", "generationConfig"],
  ...["safetySettings", "cachedContent", "labels", "serviceTier"],
];
const KEYWORDS = [
  ...["$id", "$defs", "$ref", "$anchor", "type", "format", "title", "description", "enum", "items", "prefixItems"],
  ...["minItems", "maxItems", "minimum", "maximum", "anyOf", "oneOf", "properties", "additionalProperties"],
  ...["required", "propertyOrdering"],
];

/** Holds its place in the reply and what it signs, so that any server can check it. */
export function signatureFor({ functionCall, thought, text }: WirePart, place: number): string {
  const signed = functionCall ? "a call" : JSON.stringify([Boolean(thought), text]);
  return btoa(`${place} ${hashOf(signed).hex(12)} ???>>>`);
}

/** Why a request would be refused. The rules are written from the SDK's types and error reports, not observed live. */
export function* faultsIn(request: WireRequest, model: string): Generator<string> {
  const older = /gemini-[12]/.test(model);
  const { tools, toolConfig, generationConfig: { responseMimeType, responseJsonSchema } = {} } = request;
  for (const field of Object.keys(request)) {
    if (!REQUEST_FIELDS.includes(field)) yield `Invalid JSON payload received. Unknown name "${field}".`;
  }
  if (request.systemInstruction?.parts.some((part) => !part.text)) yield "The system instruction has an empty part.";
  yield* historyFaults(request, older);
  yield* signatureFaults(request, older);

  const functions = functionsIn(request);
  const names = functions.map(({ name }) => name);
  const { mode, allowedFunctionNames = [] } = toolConfig?.functionCallingConfig ?? {};
  if (tools?.some((tool) => tool.functionDeclarations?.length === 0)) yield "A tool must have one initialized field.";
  if (mode && names.length === 0) yield "Function calling config is set without function_declarations.";
  if (new Set(names).size < names.length) yield "Duplicate function declaration found.";
  if (allowedFunctionNames.some((name) => !names.includes(name))) yield "An allowed function is not declared.";
  for (const { name, parametersJsonSchema: schema = { type: "object" } } of functions) {
    if (!NAME.test(name)) yield `Invalid function name '${name}'.`;
    if (schema.type !== "object") yield "The parameters must describe an object.";
    yield* schemaFaults(schema);
  }
  if (responseMimeType && tools && (older || mode === "ANY")) {
    yield "Function calling with a response mime type: 'application/json' is unsupported";
  }
  if (responseJsonSchema && !responseMimeType) yield "A response schema needs response_mime_type.";
  if (responseJsonSchema) yield* schemaFaults(responseJsonSchema);
}

function* historyFaults({ contents }: WireRequest, older: boolean): Generator<string> {
  if (contents[0]?.role !== "user" || contents.at(-1)?.role !== "user") yield "Begin and end with a user turn.";
  let open: string[] = [];
  for (const [index, { role, parts }] of contents.entries()) {
    const at = `contents[${index}]`;
    if (role !== "user" && role !== "model") yield `${at}: please use a valid role: user, model.`;
    if (parts.length === 0) yield `${at}.parts must not be empty.`;
    const results = parts.flatMap((part) => part.functionResponse ?? []);
    if (results.map(({ name, id }) => `${name} ${id}`).join() !== open.join()) {
      yield `${at}: the function response parts must match the function call parts of the turn before, in order.`;
    }
    if (results.length > 0 && results.length < parts.length) yield `${at} mixes function responses with other parts.`;
    for (const { response, parts: media = [] } of results) {
      if (!isObject(response)) yield `${at}: a function response must be an object.`;
      if (media.some((part) => older || !part.inlineData)) yield "Multimodal function responses are not supported.";
    }
    const calls = parts.flatMap((part) => part.functionCall ?? []);
    if (calls.length > 0 && contents[index - 1]?.role !== "user") yield `${at}: a call must follow a user turn.`;
    if (calls.some(({ name, args }) => !NAME.test(name) || !isObject(args))) yield `${at} has an invalid call.`;
    open = calls.map(({ name, id }) => `${name} ${id}`);
    for (const { text, thoughtSignature, fileData } of parts) {
      if ((text === "" && !thoughtSignature) || text?.isWellFormed() === false) yield `${at} has empty or broken text.`;
      if (fileData && !fileData.mimeType) yield `${at}: file data needs a mime type.`;
    }
  }
}

/** Stricter than Gemini, which checks only the current turn, and takes the placeholder even for a call of its own. */
function* signatureFaults({ contents }: WireRequest, older: boolean): Generator<string> {
  for (const [index, { parts }] of contents.entries()) {
    const first = parts.find((part) => part.functionCall);
    if (first && !older && !first.thoughtSignature) yield `contents[${index}]: a call is missing a thought_signature.`;
    const ownId = first?.functionCall?.id?.startsWith("call_gemini_");
    if (ownId && first?.thoughtSignature === PLACEHOLDER) yield `contents[${index}]: a call lost its signature.`;
    let previous = -1;
    for (const part of parts) {
      const { thoughtSignature: signature } = part;
      if (!signature || (signature === PLACEHOLDER && part.functionCall)) continue;
      const place = Number.parseInt(Buffer.from(signature, "base64").toString(), 10);
      if (signature !== signatureFor(part, place)) yield `contents[${index}]: corrupted thought signature.`;
      if (place <= previous) yield `contents[${index}]: thought signatures are out of order.`;
      previous = place;
    }
  }
}

export function* schemaFaults(root: WireSchema): Generator<string> {
  const pending: unknown[] = [root];
  for (const node of pending) {
    if (!isObject(node)) {
      yield "Invalid schema: a schema must be an object.";
      continue;
    }
    const { properties = {}, $defs, anyOf, oneOf, prefixItems, items, additionalProperties: further, $ref } = node;
    pending.push(...[properties, $defs, anyOf, oneOf, prefixItems].flatMap((each) => Object.values(each ?? {})));
    pending.push(...[items, isObject(further) ? further : undefined].filter((each) => each !== undefined));
    const keywords = Object.keys(node);
    for (const keyword of keywords) if (!KEYWORDS.includes(keyword)) yield `Invalid schema: unknown '${keyword}'.`;
    if ($ref && keywords.some((keyword) => !keyword.startsWith("$"))) yield "Invalid schema: $ref has siblings.";
    const defined = ["#", ...Object.keys(root.$defs ?? {}).map((name) => `#/$defs/${name}`)];
    if ($ref && !defined.includes(String($ref))) yield "Invalid schema: reference to an undefined schema.";
    if (node.type === "array" && !items) yield "Invalid schema: items is missing.";
    const required = Array.isArray(node.required) ? node.required : [];
    if (required.some((name) => !Object.hasOwn(properties as object, name)))
      yield "A required property is not defined.";
  }
}
