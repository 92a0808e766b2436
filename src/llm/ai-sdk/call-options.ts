import { type ChatMessage, type ChatOptions, isObject, type ResponseFormat, SpineError } from "../../core/index.js";
import {
  chosenTool,
  defined,
  type Fields,
  fieldsOf,
  listOf,
  looseParameters,
  looseSchema,
  type NameMap,
  outputName,
  strictSchema,
  stringOf,
  withInstruction,
} from "../remote/index.js";
import type { AiSdkModel } from "./options.js";
import { toPrompt } from "./prompt.js";

const SETTINGS = [
  ...["maxOutputTokens", "temperature", "stopSequences", "topP", "topK", "presencePenalty", "frequencyPenalty"],
  ...["seed", "reasoning", "headers"],
];

/** Any vendor may be behind a model, so tool names are fitted to the strictest. */
export const TOOL_NAME = /^[a-z_]\w*$/i;

export function toCallOptions(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  model: AiSdkModel,
  names: NameMap,
): Fields {
  const { tools: vendorTools, ...extra } = options.providerOptions ?? {};
  const { settings, byVendor } = sortOptions(extra, model);
  const { format, instruction, loose } = askFormat(options.responseFormat);
  const call = {
    prompt: toPrompt(withInstruction(messages, instruction), model, names),
    ...toolFields(options, vendorTools, model, names),
    responseFormat: format,
    temperature: options.temperature,
    maxOutputTokens: options.maxTokens,
    stopSequences: options.stop?.length ? [options.stop].flat() : undefined,
    ...settings,
    providerOptions: loose
      ? { ...byVendor, openai: { strictJsonSchema: false, ...fieldsOf(byVendor.openai) } }
      : byVendor,
    abortSignal: options.signal,
  };
  return defined(call);
}

function sortOptions(given: Fields, model: AiSdkModel): { settings: Fields; byVendor: Fields } {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  const byVendor = entries.filter(([key]) => !SETTINGS.includes(key));
  const [stray] = byVendor.find(([, value]) => !isObject(value)) ?? [];
  if (stray !== undefined) {
    throw new SpineError(
      "invalid_request",
      `An AI SDK model would ignore providerOptions.${stray}. Put it under its vendor's name, as in ` +
        `{ ${model.provider.split(".")[0]}: { ${stray} } }, or use one of the settings ${SETTINGS.join(", ")}.`,
    );
  }
  const settings = Object.fromEntries(entries.filter(([key]) => SETTINGS.includes(key)));
  return { settings, byVendor: Object.fromEntries(byVendor) };
}

/** OpenAI's models ask for strict mode by default, so `loose` says when the schema would be refused in it. */
function askFormat(format: ResponseFormat | undefined): { format?: Fields; instruction?: string; loose?: boolean } {
  if (!format || format.type === "text") return {};
  // Some vendors refuse the request unless a message has the word, and some models ignore a format with no schema.
  if (format.type === "json_object") return { format: { type: "json" }, instruction: "Answer with one JSON object." };
  const { name, schema: given, strict } = format.json_schema;
  const { schema: closed, obstacle } = strictSchema(given);
  const schema = obstacle ? looseSchema(given) : closed;
  const fitted = outputName(name);
  return { format: { type: "json", name: fitted, schema }, loose: !(strict ?? !obstacle) };
}

function toolFields(options: ChatOptions, extra: unknown, model: AiSdkModel, names: NameMap) {
  const { tools: own = [], toolChoice } = options;
  const functions = own.map(({ function: { name, description, parameters } }) => ({
    type: "function",
    name: names.toWire(name),
    ...(description && { description }),
    // A copy, since a model's package may rewrite the schema in place.
    inputSchema: JSON.parse(JSON.stringify(looseParameters(name, parameters))) as unknown,
  }));
  const vendorTools = listOf([extra].flat()).map((tool) => vendorTool(tool, model));
  const tools = [...functions, ...vendorTools];
  const named = chosenTool(options, { names: vendorTools.map(({ name }) => name) });
  if (tools.length === 0) return undefined;
  const choice = named === undefined ? { type: toolChoice ?? "auto" } : { type: "tool", toolName: names.toWire(named) };
  return { tools, toolChoice: choice };
}

/** Takes what a package's helper gives, such as `openai.tools.webSearch()`, or just `{ id, args }`. */
function vendorTool({ id, name, args = {} }: Fields, model: AiSdkModel) {
  const [, ownName] = /^[^.]+\.(.+)$/.exec(stringOf(id)) ?? [];
  if (!ownName) {
    throw new SpineError(
      "invalid_request",
      'Each of providerOptions.tools needs an id such as "openai.web_search". Pass a list of the vendor\'s own ' +
        "tools, as in [openai.tools.webSearch()].",
    );
  }
  const type = model.specificationVersion === "v2" ? "provider-defined" : "provider";
  return { type, id, name: stringOf(name) || ownName, args };
}
