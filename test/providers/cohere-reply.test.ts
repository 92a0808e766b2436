// These replies are written from the SDK's types, not recorded.
import { describe, expect, test } from "vitest";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import {
  COHERE_KEY,
  type CohereMessage,
  cohereCall,
  cohereEvents,
  cohereReply,
  cohereServed,
} from "../support/cohere-wire.js";

describe.each(MODES)("%s", (mode) => {
  async function answer(message: CohereMessage, end?: object) {
    const { provider } = await cohereServed([cohereReply(mode === "stream", message, end)]);
    const { choices, usage } = await complete(provider, mode);
    return { ...choices[0], usage };
  }

  test("a plan is reasoning, and parallel calls keep their order", async () => {
    const tool_calls = [cohereCall("a_1", "a", '{"city":"北京"}'), cohereCall("b_1", "b", "{}")];
    expect((await answer({ tool_plan: "Use both.", tool_calls })).message).toEqual({
      role: "assistant",
      content: null,
      reasoning: "Use both.",
      tool_calls,
      provider_data: { cohere: { model: "command-test", tool_plan: "Use both." } },
    });
  });

  test("thinking is kept apart from the text", async () => {
    const content = [
      { type: "thinking", thinking: "Hmm." },
      { type: "text", text: "Yes 😀" },
    ];
    expect((await answer({ content })).message).toEqual({ role: "assistant", content: "Yes 😀", reasoning: "Hmm." });
  });

  test.each([
    ["null", "{}"],
    [" null\n", "{}"],
    ["", "{}"],
    [undefined, "{}"],
    ["nul", "nul"],
    ["nullable", "nullable"],
    ['{"a":null}', '{"a":null}'],
  ])("the arguments %j are read as %s", async (given, read) => {
    const { message } = await answer({ tool_calls: [cohereCall("a_1", "a", given)] });
    expect(message?.tool_calls?.[0]?.function.arguments).toBe(read);
  });

  test.each([
    ["COMPLETE", false, "stop"],
    ["COMPLETE", true, "tool_calls"],
    ["STOP_SEQUENCE", false, "stop"],
    ["TOOL_CALL", false, "stop"],
    ["MAX_TOKENS", true, "length"],
    ["ERROR_TOXIC", false, "content_filter"],
    ["SOMETHING_NEW", true, "other"],
  ])("%s (with a call: %s) is %s", async (raw, calls, finish_reason) => {
    const message = calls ? { tool_calls: [cohereCall("a_1", "a", "{")] } : { content: "Hi" };
    expect(await answer(message, { finish_reason: raw })).toMatchObject({ finish_reason, raw_finish_reason: raw });
  });

  test.each(["ERROR", "TIMEOUT"])("%s is a failure that may pass, not a short answer", async (finish_reason) => {
    const error = await failureOf(answer({ content: "Half" }, { finish_reason, error: `Broke with ${COHERE_KEY}` }));
    expect(error).toMatchObject({ code: "unavailable", retryable: true, context: { vendorCode: finish_reason } });
    expect(error.message).toContain("Broke with [redacted]");
  });

  test("usage counts tokens, and billed units only when there is nothing else", async () => {
    const billed_units = { input_tokens: 4, output_tokens: 2 };
    const tokens = { input_tokens: 100, output_tokens: 30, reasoning_tokens: 20 };
    expect((await answer({}, { usage: { billed_units, tokens, cached_tokens: 90 } })).usage).toEqual({
      prompt_tokens: 100,
      completion_tokens: 30,
      total_tokens: 130,
      prompt_tokens_details: { cached_tokens: 90 },
      completion_tokens_details: { reasoning_tokens: 20 },
    });
    expect((await answer({}, { usage: { billed_units } })).usage).toMatchObject({ total_tokens: 6 });
    expect((await answer({}, { usage: undefined })).usage).toBeUndefined();
  });

  test("citations are sources, each once", async () => {
    const page = { type: "document", id: "doc:0", document: { title: "Penguins", url: "https://example.com/p" } };
    const result = { type: "tool", id: "a_1:0", tool_output: { content: "Tall" } };
    const citations = [
      { text: "Tall", sources: [page, result] },
      { text: "Tall", sources: [page] },
    ];
    expect((await answer({ content: "Tall. Tall.", citations })).message?.sources).toEqual([
      { id: "doc:0", title: "Penguins", url: "https://example.com/p", text: "Tall" },
      { id: "a_1:0", text: "Tall" },
    ]);
  });

  test("a cited result that says [DONE] does not end the reply", async () => {
    const citations = [{ text: "\\[DONE]", sources: [{ type: "tool", id: "a_1:0", tool_output: { log: "[DONE]" } }] }];
    const { message } = await answer({ content: "It is done.", citations });
    expect(message).toMatchObject({ content: "It is done.", sources: [{ text: "\\[DONE]" }] });
  });

  test.each([
    [400, "invalid request: p must be below 1", "invalid_request", false],
    [400, "too many tokens: size limit exceeded", "context_overflow", false],
    [401, "invalid api token", "auth", false],
    [402, "Please add a payment method", "rate_limited", false],
    [404, "model 'x' not found", "not_found", false],
    [429, "You are using a Trial key, which is limited to 10 API calls / minute.", "rate_limited", true],
    [429, "You are using a Trial key, which is limited to 1000 API calls / month.", "rate_limited", false],
    [498, "blocked token", "invalid_request", false],
    [503, "try later", "unavailable", true],
  ])("%i %s is %s", async (status, message, code, retryable) => {
    const { provider, requests } = await cohereServed([{ status, headers: { "retry-after": "7" }, body: { message } }]);
    const error = await failureOf(complete(provider, mode));
    expect(error).toMatchObject({ code, retryable, context: { provider: "cohere", status, retryAfterMs: 7000 } });
    expect(error.message).toContain(message);
    expect(requests).toHaveLength(1);
  });

  test("an error that only claims to be JSON may pass", async () => {
    const { provider } = await cohereServed([{ status: 502, bodyText: "Bad gateway" }]);
    expect(await failureOf(complete(provider, mode))).toMatchObject({ code: "unavailable", retryable: true });
  });

  test.each(["{}", "[]", ""])("the body %j is bad_response", async (bodyText) => {
    const { provider } = await cohereServed([{ bodyText }]);
    expect((await failureOf(complete(provider, mode))).code).toBe("bad_response");
  });
});

test("a stream that fails before it has said anything is tried again", async () => {
  const failed = cohereReply(true, {}, { finish_reason: "ERROR" });
  const { provider } = await cohereServed([failed, cohereReply(true, { content: "Hi" })]);
  expect((await complete(provider, "stream", HELLO, { maxRetries: 1 })).choices[0]?.message.content).toBe("Hi");
});

test("arguments for a call that never began are bad_response", async () => {
  const stray = {
    type: "tool-call-delta",
    index: 0,
    delta: { message: { tool_calls: { function: { arguments: "{" } } } },
  };
  const { provider } = await cohereServed([cohereEvents([stray])]);
  expect((await failureOf(complete(provider, "stream"))).code).toBe("bad_response");
});
