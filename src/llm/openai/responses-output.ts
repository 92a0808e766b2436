import type { FinishReason, Source, Usage } from "../../core/index.js";
import { type Fields, fieldsOf, listOf, sourceOf, stringOf } from "../remote/index.js";
import { awaitsAnswer, BREAK } from "./responses-items.js";
import { readUsage } from "./usage.js";

export type Channel = "content" | "refusal" | "reasoning" | "arguments";

/** The whole text of a finished item, by where it belongs in a message. */
export function textsIn(item: Fields): [Channel, string][] {
  const join = (parts: unknown, field: string, separator: string) =>
    listOf(parts)
      .map((part) => stringOf(part[field]))
      .filter(Boolean)
      .join(separator);
  switch (item.type) {
    case "message":
      return [
        ["content", join(item.content, "text", "")],
        ["refusal", join(item.content, "refusal", "")],
      ];
    case "reasoning":
      // Open models give the reasoning itself in place of a summary.
      return [["reasoning", join(item.summary, "text", BREAK) || join(item.content, "text", BREAK)]];
    case "function_call":
      return [["arguments", stringOf(item.arguments)]];
    default:
      return [];
  }
}

export function sourcesIn(items: readonly Fields[]): Source[] {
  const cited = items
    .flatMap((item) => listOf(item.content))
    .flatMap((part) => listOf(part.annotations))
    .filter(({ type }) => stringOf(type).endsWith("citation"))
    .map(({ url, title, file_id, filename }) => sourceOf({ url, title: title ?? filename, id: file_id }));
  return [...new Map(cited.map((source) => [JSON.stringify(source), source])).values()];
}

export function finishOf(response: Fields, items: readonly Fields[]): [FinishReason, raw: string] {
  const status = stringOf(response.status) || "completed";
  if (status !== "completed") {
    const raw = stringOf(fieldsOf(response.incomplete_details).reason) || status;
    if (raw === "max_output_tokens" || raw === "max_tokens") return ["length", raw];
    return [raw === "content_filter" ? raw : "other", raw];
  }
  const waiting = items.find(awaitsAnswer);
  if (waiting) return ["other", stringOf(waiting.type)];
  const calls = items.filter((item) => item.type === "function_call");
  if (calls.some((call) => call.status === "incomplete")) return ["other", "incomplete"];
  return [calls.length > 0 ? "tool_calls" : "stop", status];
}

export function usageOf(usage: Fields): Usage | undefined {
  return readUsage({
    prompt_tokens: usage.input_tokens,
    completion_tokens: usage.output_tokens,
    total_tokens: usage.total_tokens,
    prompt_tokens_details: usage.input_tokens_details,
    completion_tokens_details: usage.output_tokens_details,
  });
}
