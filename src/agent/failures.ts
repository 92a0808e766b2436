import { SpineError } from "../core/index.js";
import type { Reply } from "../llm/index.js";

/** Throws unless the model meant to stop where it did. The calls of such a reply are never run. */
export function checkFinish(agent: string, { message, finishReason, rawFinishReason }: Reply): void {
  const usable = message.tool_calls
    ? finishReason !== "other"
    : finishReason === "stop" || Boolean(message.content?.trim());
  if (usable && !message.refusal && finishReason !== "length" && finishReason !== "content_filter") return;

  const context = { finishReason, rawFinishReason: rawFinishReason ?? finishReason };
  const fail = (code: string, text: string) => new SpineError(code, `The model of "${agent}" ${text}`, { context });
  if (message.refusal || finishReason === "content_filter") {
    throw fail("refused", `refused the request (${message.refusal ?? context.rawFinishReason}). Change the task.`);
  }
  if (finishReason === "length") {
    throw fail("output_truncated", "was cut off by its length limit. Raise settings.maxTokens, or ask for less.");
  }
  throw fail("empty_response", `stopped with no usable answer (${context.rawFinishReason}). Try again.`);
}

export function invalidOutput(agent: string, fault: string): SpineError {
  return new SpineError(
    "invalid_output",
    `The answer of "${agent}" does not fit its output schema: ${fault}. Describe the fields, or loosen the schema.`,
  );
}

export function tooManyInvalidCalls(agent: string, times: number, lastResult: string | undefined): SpineError {
  return new SpineError(
    "invalid_tool_call",
    `"${agent}" made only invalid tool calls ${times} times in a row. Make its tool descriptions clearer, ` +
      `or raise maxRepairs. The last result: ${lastResult}`,
  );
}
