import { addUsage, isObject, type Usage } from "../../core/index.js";

/** Anthropic counts cached input apart from the rest. */
export function readUsage(usage: Readonly<Record<string, unknown>>): Usage {
  const count = (value: unknown) => (typeof value === "number" ? value : 0);
  const read = count(usage.cache_read_input_tokens);
  const written = count(usage.cache_creation_input_tokens);
  const output = isObject(usage.output_tokens_details) ? usage.output_tokens_details : {};
  return addUsage(
    {
      prompt_tokens: count(usage.input_tokens) + read + written,
      completion_tokens: count(usage.output_tokens),
      prompt_tokens_details: { cached_tokens: read, cache_write_tokens: written },
      completion_tokens_details: { reasoning_tokens: count(output.thinking_tokens) },
    },
    {},
  );
}
