import { addUsage, type FinishReason, isObject, type Usage } from "../../core/index.js";
import { countOf, type Fields, fieldsOf, stringOf, VendorFailure } from "../remote/index.js";
import type { AiSdkModel } from "./options.js";

interface Finish {
  readonly finish_reason: FinishReason;
  readonly raw_finish_reason: string;
}

/** The reason is a word in v2, and `{ unified, raw }` since. */
export function readFinish(given: unknown, called: boolean, streamed: boolean): Finish {
  const unified = stringOf(isObject(given) ? given.unified : given);
  const raw = stringOf(fieldsOf(given).raw);
  // A model closes even a cut stream with a finish part. Before v4, the only sign is that it has no reason.
  const reasonless = isObject(given) ? unified === "other" && !raw : unified === "unknown" || !unified;
  if (unified === "interrupted" || (streamed && reasonless)) {
    throw new VendorFailure({ kind: "connection", text: "it ended before the answer did" });
  }
  // With a word of its own, such as MALFORMED_FUNCTION_CALL, it is the model's fault and not the server's.
  if (unified === "error" && /^$|error|timeout|failed/i.test(raw)) {
    throw new VendorFailure({ code: raw, text: "the generation ended with an error" });
  }
  const finish = (finish_reason: FinishReason) => ({ finish_reason, raw_finish_reason: raw || unified });
  if (unified === "stop" || unified === "tool-calls") return finish(called ? "tool_calls" : "stop");
  return finish(unified === "length" ? "length" : unified === "content-filter" ? "content_filter" : "other");
}

export function readUsage({ usage, providerMetadata }: Fields, model: AiSdkModel): Usage | undefined {
  const given = fieldsOf(usage);
  const nested = isObject(given.inputTokens) || isObject(given.outputTokens);
  const [input, output] = nested
    ? [fieldsOf(given.inputTokens), fieldsOf(given.outputTokens)]
    : nestedCounts(given, fieldsOf(providerMetadata), model);
  const [cached_tokens, cache_write_tokens] = [countOf(input.cacheRead), countOf(input.cacheWrite)];
  const reasoning_tokens = countOf(output.reasoning);
  const counted = {
    prompt_tokens: countOf(input.total) || countOf(input.noCache) + cached_tokens + cache_write_tokens,
    completion_tokens: countOf(output.total) || countOf(output.text) + reasoning_tokens,
    prompt_tokens_details: { cached_tokens, cache_write_tokens },
    completion_tokens_details: { reasoning_tokens },
  };
  return counted.prompt_tokens + counted.completion_tokens > 0 ? addUsage(counted, {}) : undefined;
}

/** v2 passes on each vendor's own way of counting. */
function nestedCounts(usage: Fields, metadata: Fields, { provider }: AiSdkModel): [input: Fields, output: Fields] {
  const [input, output] = [countOf(usage.inputTokens), countOf(usage.outputTokens)];
  const { cachedInputTokens: cacheRead, reasoningTokens: reasoning } = usage;
  if (/anthropic|bedrock/.test(provider)) {
    const cacheWrite =
      fieldsOf(metadata.anthropic).cacheCreationInputTokens ??
      fieldsOf(fieldsOf(metadata.bedrock).usage).cacheWriteInputTokens;
    return [
      { noCache: input, cacheRead, cacheWrite },
      { total: output, reasoning },
    ];
  }
  // Gemini and xAI count reasoning in the total alone.
  const uncounted = input > 0 ? countOf(countOf(usage.totalTokens) - input - output) : 0;
  return [
    { total: input, cacheRead },
    { total: output + uncounted, reasoning },
  ];
}
