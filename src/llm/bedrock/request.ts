import type { ConverseCommandInput, SystemContentBlock, Tool } from "@aws-sdk/client-bedrock-runtime";
import { type ChatMessage, type ChatOptions, isObject, textOf } from "../../core/index.js";
import type { Abilities } from "./abilities.js";
import { textBlocks } from "./content.js";
import { type CallContext, type Turn, toTurns } from "./messages.js";
import { splitOptions } from "./provider-options.js";
import { askFormat } from "./response-format.js";
import { askTools } from "./tools.js";

export interface Request {
  readonly input: ConverseCommandInput;
  /** Whether the JSON object in the answer must be taken out of what surrounds it. */
  readonly unwrap: boolean;
}

/** Nothing is sent that was not asked for: models differ in the settings that they refuse. */
export function toRequest(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  context: CallContext,
  caching: boolean,
): Request {
  const { abilities } = context;
  const { fields, modelFields, vendorTools } = splitOptions(options.providerOptions);
  if (!abilities.thinking) delete modelFields.thinking;
  // Claude refuses a forced call while it thinks on a budget.
  const thinks = isObject(modelFields.thinking) && modelFields.thinking.type === "enabled";
  const forcing = thinks ? "none" : abilities.forcing;
  const tools = askTools(messages, options, vendorTools, { ...context, abilities: { ...abilities, forcing } });
  const format = askFormat(options.responseFormat, abilities);

  const turns = toTurns(messages, context, !tools.toolConfig ? "none" : vendorTools.length > 0 ? "all" : "own");
  const prompts = messages.flatMap(({ role, content }) => (role === "system" ? [textOf(content)] : []));
  const texts = [...prompts, format.instruction, tools.instruction].flatMap(textBlocks);
  if (!abilities.system) turns[0]?.content.unshift(...texts.splice(0));
  const system = [...texts, ...(fields.system ?? [])];
  if (caching) addCachePoints(tools.toolConfig?.tools, system, turns, abilities.cachePoints);

  const { maxTokens, temperature, stop } = options;
  const stopSequences = stop?.length ? [stop].flat() : undefined;
  const input = {
    ...fields,
    modelId: context.model,
    messages: turns,
    system: system.length > 0 ? system : undefined,
    toolConfig: tools.toolConfig && { ...fields.toolConfig, ...tools.toolConfig },
    inferenceConfig: unlessEmpty({ maxTokens, temperature, stopSequences, ...fields.inferenceConfig }),
    outputConfig: unlessEmpty({ textFormat: format.textFormat, ...fields.outputConfig }),
    additionalModelRequestFields: unlessEmpty(modelFields) as ConverseCommandInput["additionalModelRequestFields"],
  };
  return { input, unwrap: format.unwrap === true };
}

function unlessEmpty<Fields extends object>(fields: Fields): Fields | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}

/**
 * Four are allowed. The last turn's writes the cache, and the one before reads what the previous request wrote,
 * however many blocks have come between.
 */
function addCachePoints(
  tools: Tool[] | undefined,
  system: SystemContentBlock[],
  turns: readonly Turn[],
  where: Abilities["cachePoints"],
): void {
  if (where === "nowhere") return;
  const anywhere = where === "anywhere";
  const open = turns.filter(({ role, content }) => role === "user" && (anywhere || !content[0]?.toolResult));
  const lists = [(anywhere && tools) || [], system, ...open.slice(-2).map((turn) => turn.content)];
  for (const list of lists) {
    if (list.length > 0 && !list.some((block) => block.cachePoint)) list.push({ cachePoint: { type: "default" } });
  }
}
