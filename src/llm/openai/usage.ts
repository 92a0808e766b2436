import { addUsage, isObject, type Usage } from "../../core/index.js";
import { countOf, fieldsOf } from "../remote/index.js";

export function readUsage(usage: unknown): Usage | undefined {
  if (!isObject(usage) || typeof (usage.prompt_tokens ?? usage.completion_tokens ?? usage.total_tokens) !== "number") {
    return undefined;
  }
  const prompt = countOf(usage.prompt_tokens);
  const completion = countOf(usage.completion_tokens);
  const total = countOf(usage.total_tokens);
  const input = fieldsOf(usage.prompt_tokens_details);
  const reasoning = countOf(fieldsOf(usage.completion_tokens_details).reasoning_tokens ?? usage.reasoning_tokens);
  // xAI and Gemini count reasoning in the total alone.
  const uncounted = prompt > 0 ? countOf(total - prompt - completion) : 0;
  return addUsage(
    {
      prompt_tokens: prompt,
      completion_tokens: completion + uncounted,
      total_tokens: total,
      prompt_tokens_details: {
        cached_tokens: countOf(input.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens),
        cache_write_tokens: countOf(input.cache_write_tokens ?? usage.cache_creation_input_tokens),
      },
      completion_tokens_details: { reasoning_tokens: reasoning || uncounted },
    },
    {},
  );
}
