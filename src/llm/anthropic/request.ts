import { type ChatMessage, type ChatOptions, isObject, isSpineError, type ResponseFormat } from "../../core/index.js";
import { defined, type NameMap } from "../remote/index.js";
import { addTurn, type Block, isThinking, type Turn, textBlocks, withoutBlanks } from "./blocks.js";
import { carriedBy } from "./carried.js";
import { toTurns } from "./messages.js";
import type { Settings } from "./options.js";
import { fitClaudeSchema } from "./schema.js";
import { offerTools } from "./tools.js";

export interface RequestBody {
  readonly messages: readonly Turn[];
  readonly [field: string]: unknown;
}

/** These models think on every request, and so refuse a forced tool choice. */
const CANNOT_BE_FORCED = /claude-(?:fable|mythos)/;
const ONLY_JSON = "with no code fence and no other text";

/** The body of a request. No sampling setting is sent that was not asked for: newer models refuse them. */
export function toRequest(
  messages: readonly ChatMessage[],
  options: ChatOptions,
  { model, promptCaching }: Settings,
  names: NameMap,
): RequestBody {
  const { tools: _tools, stream: _stream, thinking: askedThinking, ...extra } = options.providerOptions ?? {};
  const turns = toTurns(messages, names);
  const { format, instruction } = askFormat(options.responseFormat);
  const { tools, choice: offered } = offerTools(messages, options, names);

  const choice = tools && mergeFields(offered ?? (extra.tool_choice ? { type: "auto" } : undefined), extra.tool_choice);
  const forced = choice?.type === "any" || choice?.type === "tool";
  const urged = forced && CANNOT_BE_FORCED.test(model);
  const urging = urged && `Answer by calling ${choice.name ? `the tool "${choice.name}"` : "one of the tools"}.`;
  const budget = isObject(askedThinking) && askedThinking.type === "enabled" ? askedThinking.budget_tokens : undefined;
  // Thinking on a budget is refused with a forced choice, and in a turn that began without it.
  const thinks = budget === undefined || (!forced && turnBeganWithThinking(turns));

  // Only some models take a system message among the turns, so all go in front.
  const system = [
    ...messages.flatMap((message) => (message.role === "system" ? textBlocks(message.content) : [])),
    ...(typeof extra.system === "string" ? textBlocks(extra.system) : ([extra.system ?? []].flat() as Block[])),
    ...textBlocks([instruction, urging].filter(Boolean).join("\n")),
  ];
  // The request's own mark moves with the history. A second keeps what every conversation shares.
  const cache = promptCaching ? (extra.cache_control ?? { type: "ephemeral" }) : undefined;
  const marked = (list: readonly object[]) => (cache ? list.with(-1, { cache_control: cache, ...list.at(-1) }) : list);

  const body = {
    model,
    max_tokens: options.maxTokens ?? defaultMaxTokens(model, Number(budget) || 0),
    temperature: options.temperature,
    stop_sequences: options.stop?.length ? [options.stop].flat() : undefined,
    cache_control: cache,
    container: openContainer(messages),
    ...defined(extra),
    system: system.length > 0 ? marked(system) : undefined,
    tools: tools && system.length === 0 ? marked(tools) : tools,
    tool_choice: urged ? { ...choice, type: "auto", name: undefined } : choice,
    thinking: thinks ? askedThinking : undefined,
    output_config: mergeFields(format && { format }, extra.output_config),
  };
  return { ...defined(body), messages: turns };
}

/** The request that has the server go on with a turn that it paused. */
export function continuing(request: RequestBody, sofar: readonly Block[], container: string | undefined): RequestBody {
  const blocks = withoutBlanks(sofar);
  const last = blocks.at(-1);
  const messages = [...request.messages];
  // A last message of Claude's may not end in white space.
  const content = last?.type === "text" ? blocks.with(-1, { ...last, text: last.text?.trimEnd() }) : blocks;
  if (last) addTurn(messages, "assistant", content);
  if (!container) return { ...request, messages };
  return {
    ...request,
    messages,
    container: isObject(request.container) ? { ...request.container, id: container } : container,
  };
}

/** The limit is required. It counts thinking, and may not be above the model's own. */
function defaultMaxTokens(model: string, thinkingBudget: number): number {
  if (/claude-3-(?:opus|sonnet|haiku)/.test(model)) return 4096;
  return /claude-3-5/.test(model) ? 8192 : Math.max(16_384, thinkingBudget + 8192);
}

/** What Claude cannot be held to is asked for in words, unless `strict` demands the guarantee. */
function askFormat(format: ResponseFormat | undefined): { format?: object; instruction?: string } {
  if (format?.type === "json_object") return { instruction: `Answer with one JSON object, ${ONLY_JSON}.` };
  if (format?.type !== "json_schema") return {};
  const { name, schema, strict } = format.json_schema;
  try {
    return { format: { type: "json_schema", schema: fitClaudeSchema(schema, `the output "${name}"`) } };
  } catch (error) {
    if (strict || !isSpineError(error)) throw error;
    return { instruction: `Answer with JSON that fits this JSON Schema, ${ONLY_JSON}: ${JSON.stringify(schema)}` };
  }
}

/** A turn lasts through its tool results. One that Claude has yet to begin counts too. */
function turnBeganWithThinking(turns: readonly Turn[]): boolean {
  const asked = turns.findLastIndex(({ role, content }) => role === "user" && content[0]?.type !== "tool_result");
  const first = turns[asked + 1]?.content[0];
  return !first || isThinking(first);
}

/** Code on the server that waits for a tool's result goes on only in its own container. Older ones may have expired. */
function openContainer(messages: readonly ChatMessage[]): string | undefined {
  const last = messages.findLast(({ role }) => role === "user" || role === "assistant");
  return last?.role === "assistant" ? carriedBy(last).container : undefined;
}

/** For fields that both the options and `providerOptions` have a part in. */
function mergeFields(own: object | undefined, given: unknown): Record<string, unknown> | undefined {
  return own || isObject(given) ? { ...own, ...(isObject(given) && given) } : undefined;
}
