import { describe, expect, test } from "vitest";
import { LlmAgent } from "../../src/index.js";
import { anthropicSubject as anthropic } from "../support/anthropic-subject.js";
import { respond, text } from "../support/anthropic-wire.js";
import { complete, failureOf, MODES } from "../support/calls.js";
import { cohereSubject as cohere } from "../support/cohere-subject.js";
import { cohereReply } from "../support/cohere-wire.js";
import { geminiSubject as gemini } from "../support/gemini-subject.js";
import { loopback, type Served, sse } from "../support/loopback.js";
import { openaiSubject as openai, responsesSubject as responses } from "../support/openai-subject.js";
import type { VendorSubject } from "../support/vendor-subject.js";

describe.each(MODES)("the usage of a failed attempt (%s)", (mode) => {
  const stream = mode === "stream";
  const listening = stream ? { onEvent() {} } : {};
  const reply = (body: object, event = body): Served => (stream ? sse([event]) : { body });
  const chat = (content: string, finish_reason: string) =>
    reply({
      choices: [{ [stream ? "delta" : "message"]: { content }, finish_reason }],
      usage: { prompt_tokens: 10, completion_tokens: 2 },
    });
  const claude = (stop_reason: string) =>
    respond({ model: "m", max_tokens: 1, messages: [], stream }, { content: [text("Hal")], stop_reason });
  const overloaded = { status: 529, headers: { "retry-after": "0" }, body: { error: { type: "overloaded_error" } } };
  const tokens = { input_tokens: 10, output_tokens: 2 };
  const response = { status: "failed", error: { code: "server_error", message: "Oops" }, usage: tokens };
  const candidates = [{ finishReason: "ERROR" }];

  test.each<[string, VendorSubject, Served[]]>([
    ["openai", openai, [chat("Hal", "error")]],
    ["openai, before any text", openai, [chat("", "error")]],
    ["responses", responses, [reply(response, { type: "response.failed", response })]],
    ["anthropic, after a pause", anthropic, [claude("pause_turn"), overloaded]],
    ["gemini", gemini, [reply({ candidates, usageMetadata: { promptTokenCount: 10 } })]],
    ["cohere", cohere, [cohereReply(stream, { content: "Hal" }, { finish_reason: "ERROR", usage: { tokens } })]],
  ])("is on the error, and counted once by an agent: %s", async (_label, vendor, replies) => {
    const provider = vendor.at((await loopback([...replies, ...replies])).url, { maxRetries: 0 });
    const { context } = await failureOf(complete(provider, mode));
    expect(context.usage).toMatchObject({ prompt_tokens: 10 });
    const { result } = await failureOf(new LlmAgent("a", provider).step("Hi", listening));
    expect(result?.usage).toEqual(context.usage);
  });

  test("is added to that of an agent's retry", async () => {
    const server = await loopback([claude("pause_turn"), overloaded, claude("pause_turn"), claude("end_turn")]);
    const { usage } = await new LlmAgent("a", anthropic.at(server.url, { maxRetries: 1 })).step("Hi", listening);
    expect(usage.prompt_tokens).toBe(30);
  });

  test("is added to that of the adapter's own retry", async () => {
    const server = await loopback([chat("", "error"), chat("Done.", "stop")]);
    expect((await complete(openai.at(server.url, { maxRetries: 1 }), mode)).usage?.total_tokens).toBe(24);
  });
});
