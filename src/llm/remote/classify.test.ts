import { expect, test } from "vitest";
import { classify, retryAfterMs } from "./classify.js";

test.each([
  [400, "API key not valid. Please pass a valid API key.", "auth", false],
  [403, "The security token included in the request is invalid.", "auth", false],
  [400, "The provided model identifier is invalid.", "not_found", false],
  [400, "prompt is too long: 9 tokens > 8 maximum", "context_overflow", false],
  [400, "The input token count exceeds the maximum number of tokens allowed", "context_overflow", false],
  [400, "Input Tokens Exceeded", "context_overflow", false],
  [400, "Input is too long for requested model.", "context_overflow", false],
  [400, "too many tokens: size limit exceeded", "context_overflow", false],
  [400, "too_many_prompt_tokens", "context_overflow", false],
  [400, "Too many input tokens. Max input tokens: 8192", "context_overflow", false],
  [400, "ServiceQuotaExceededException", "rate_limited", false],
  [429, "Over the limit (spend_limit_reached)", "rate_limited", false],
  [429, "Too many tokens, please wait before trying again.", "rate_limited", true],
  [413, "Request too large for model m", "rate_limited", false],
  [400, "Range of input length should be [1, 30720]", "context_overflow", false],
  [422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193", "context_overflow", false],
  [400, "The prompt triggered Azure OpenAI's content management policy.", "refused", false],
  [403, 'm requires moderation on Together. Your input was flagged for "violence".', "refused", false],
  [424, "Model produced invalid sequence as part of ToolUse.", "bad_response", true],
  [424, "The model failed.", "unavailable", true],
  [402, "Pay first", "rate_limited", false],
  [422, "Unknown field", "invalid_request", false],
  [408, "Timed out", "unavailable", true],
  [529, "Overloaded", "unavailable", true],
  [undefined, "Rate limit reached", "rate_limited", true],
  [undefined, "Something broke", "unavailable", true],
])("%s %s is %s", (status, text, code, retryable) => {
  expect(classify({ status, text })).toMatchObject({ code, retryable });
});

test("a filter is known by its code alone", () => {
  expect(classify({ status: 400, code: "content_filter", text: "No." }).code).toBe("refused");
});

test("a server may say that a retry is no use", () => {
  const headers = new Headers({ "x-should-retry": "false" });
  expect(classify({ status: 500, text: "", headers })).toEqual({ code: "unavailable", retryable: false });
});

test("a failure that waiting cannot clear is not retried, and states no delay", () => {
  const failure = { status: 429, text: "", retryAfterMs: 5, retryable: false } as const;
  expect([classify(failure).retryable, retryAfterMs(failure)]).toEqual([false, undefined]);
});

test.each([
  [{ "retry-after": "1.5" }, 1500],
  [{ "retry-after": "2", "retry-after-ms": "20" }, 20],
  [{ "retry-after": "Wed, 21 Oct 2015 07:28:00 GMT" }, 0],
  [{ "retry-after": "soon" }, undefined],
  [{}, undefined],
])("the delay in %j is %s", (headers, delayMs) => {
  expect(retryAfterMs({ text: "", headers: new Headers(headers) })).toBe(delayMs);
});
