import { addUsage, type Usage } from "../../core/index.js";
import { countOf, fieldsOf } from "../remote/index.js";

/** Anthropic counts cached input apart from the rest. */
export function readUsage(usage: Readonly<Record<string, unknown>>): Usage {
  const read = countOf(usage.cache_read_input_tokens);
  const written = countOf(usage.cache_creation_input_tokens);
  const output = fieldsOf(usage.output_tokens_details);
  return addUsage(
    {
      prompt_tokens: countOf(usage.input_tokens) + read + written,
      completion_tokens: countOf(usage.output_tokens),
      prompt_tokens_details: { cached_tokens: read, cache_write_tokens: written },
      completion_tokens_details: { reasoning_tokens: countOf(output.thinking_tokens) },
    },
    {},
  );
}
