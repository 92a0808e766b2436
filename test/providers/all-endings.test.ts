import { setImmediate as nextTurn } from "node:timers/promises";
import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type ChatCompletionChunk, fromAiSdk, type LlmProvider } from "../../src/index.js";
import { anthropicSubject as anthropic } from "../support/anthropic-subject.js";
import { events, respond, text, type WireReply } from "../support/anthropic-wire.js";
import { bedrockSubject as bedrock } from "../support/bedrock-subject.js";
import { eventStream, frame, framesOf } from "../support/bedrock-wire.js";
import { complete, failureOf, HELLO, type Mode } from "../support/calls.js";
import { cohereSubject as cohere } from "../support/cohere-subject.js";
import { cohereReply } from "../support/cohere-wire.js";
import { geminiSubject as gemini } from "../support/gemini-subject.js";
import { event } from "../support/gemini-wire.js";
import { loopback, type Served, sse } from "../support/loopback.js";
import { messageItem, responseOf } from "../support/openai-responses-wire.js";
import { openaiSubject as openai, responsesSubject as responses } from "../support/openai-subject.js";
import { chunk, completion, DUMMY_KEY, streamOf, wireCall } from "../support/openai-wire.js";
import type { VendorSubject } from "../support/vendor-subject.js";

type Subject = Pick<VendorSubject, "at">;

const aiSdk: Subject = {
  at: (url, options) => fromAiSdk(createOpenAI({ baseURL: url, apiKey: DUMMY_KEY }).chat("m"), options),
};

async function given(subject: Subject, ...replies: Served[]) {
  return subject.at((await loopback(replies)).url, { maxRetries: 0 });
}

async function faultOf(subject: Subject, mode: Mode, reply: Served) {
  const { code, retryable } = await failureOf(complete(await given(subject, reply), mode));
  return [code, retryable];
}

const claude = (reply: WireReply, stream = true) => respond({ model: "m", max_tokens: 1, messages: [], stream }, reply);
const USAGE = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 12 };
const usageEvent = chunk({}, null, { choices: [], usage: USAGE });
const legacy = { choices: [{ text: "hello", finish_reason: "stop" }] };

describe("a reply with no answer", () => {
  test.each<[string, Subject, Mode, Served]>([
    ["an empty choice", openai, "chat", { body: { choices: [{}] } }],
    ["an empty choice for a stream", openai, "stream", { body: { choices: [{}] } }],
    ["a text completion", openai, "chat", { body: legacy }],
    ["a streamed text completion", openai, "stream", sse([legacy])],
    ["Bedrock with no message", bedrock, "chat", { body: { stopReason: "end_turn" } }],
    ["Cohere with no message", cohere, "chat", { body: { id: "1", finish_reason: "COMPLETE" } }],
  ])("is in the wrong form: %s", async (_label, subject, mode, reply) => {
    expect(await faultOf(subject, mode, reply)).toEqual(["bad_response", false]);
  });

  test.each<[string, Subject, Mode, Served]>([
    ["null content and no reason", openai, "chat", completion({ content: null }, null)],
    ["the same through the AI SDK", aiSdk, "chat", completion({ content: null }, null)],
    ["an unclosed think", openai, "chat", completion({ content: "<think>Well" })],
    ["a streamed unclosed think", openai, "stream", streamOf([{ content: "<think>" }, { content: "Well" }])],
    ["tool_calls with no call", openai, "stream", streamOf([{ content: "" }], "tool_calls")],
    ["a response with no status", responses, "chat", { body: { output: [] } }],
    ["tool_use with no call", anthropic, "stream", claude({ content: [], stop_reason: "tool_use" })],
    ["an empty candidate", gemini, "chat", { body: { candidates: [{}] } }],
    ["Bedrock with no reason", bedrock, "chat", { body: { output: { message: { content: [] } } } }],
    ["TOOL_CALL with no call", cohere, "stream", cohereReply(true, {}, { finish_reason: "TOOL_CALL" })],
  ])("is worth another try: %s", async (_label, subject, mode, reply) => {
    expect(await faultOf(subject, mode, reply)).toEqual(["bad_response", true]);
  });

  test.each<[string, Subject, Served]>([
    ["stop", openai, completion({ content: "" })],
    ["length", openai, completion({ content: "<think>Well" }, "length")],
    ["content_filter", openai, { body: { choices: [{ finish_reason: "content_filter" }] } }],
    ["stop", anthropic, claude({ content: [] }, false)],
  ])("stands when the server says %s", async (reason, subject, reply) => {
    const { choices } = await complete(await given(subject, reply), "chat");
    expect(choices[0]).toMatchObject({ finish_reason: reason, message: { content: null } });
  });
});

test("a response that completes around an unfinished call is worth another try", async () => {
  const item = { type: "function_call", id: "fc", call_id: "a", name: "f", arguments: "", status: "in_progress" };
  const added = { type: "response.output_item.added", output_index: 0, item };
  const reply = sse([added, { type: "response.completed", response: responseOf([]) }]);
  expect(await faultOf(responses, "stream", reply)).toEqual(["bad_response", true]);
  expect(await faultOf(responses, "chat", { body: responseOf([item]) })).toEqual(["bad_response", true]);
});

test.each([1, 2, 3, 4, 5, 6])(
  "a bare error in Gemini's stream is read wherever the bytes are cut (%d)",
  async (seed) => {
    const error = { code: 429, message: "Slow down.", status: "RESOURCE_EXHAUSTED", details: [{ retryDelay: "48s" }] };
    const begun = sse([event([{ text: "Hal" }])]);
    const bodyText = begun.bodyText + JSON.stringify({ error }, null, 2) + "\n".repeat(seed % 3);
    const server = await loopback([{ ...begun, bodyText }], { seed });
    const { code, context } = await failureOf(complete(gemini.at(server.url), "stream"));
    expect([code, context.retryAfterMs]).toEqual(["rate_limited", 48_000]);
  },
);

describe.each(["error", "abort", "insufficient_system_resource"])("partial text that ends with %s", (raw) => {
  const incomplete = { status: "incomplete", incomplete_details: { reason: raw } };
  test.each<[string, Subject, Mode, Served]>([
    ["openai", openai, "chat", completion({ content: "Hal" }, raw)],
    ["openai, streamed", openai, "stream", streamOf([{ content: "Hal" }], raw)],
    ["responses", responses, "chat", { body: responseOf([messageItem("m", "Hal")], incomplete) }],
    ["anthropic", anthropic, "stream", claude({ content: [text("Hal")], stop_reason: raw })],
    ["gemini", gemini, "stream", sse([event([{ text: "Hal" }], raw.toUpperCase())])],
    ["bedrock", bedrock, "stream", eventStream(framesOf([{ text: "Hal" }], raw))],
    ["cohere", cohere, "stream", cohereReply(true, { content: "Hal" }, { finish_reason: raw.toUpperCase() })],
    ["the AI SDK", aiSdk, "chat", completion({ content: "Hal" }, raw)],
  ])("is unavailable on %s", async (_label, subject, mode, reply) => {
    expect(await faultOf(subject, mode, reply)).toEqual(["unavailable", true]);
  });
});

describe("after the finish", () => {
  const done = chunk({ content: "Done." }, "stop");
  const call = (args: string) => ({ tool_calls: [{ index: 0, ...wireCall("a", "f", args) }] });

  async function readInto(chunks: ChatCompletionChunk[], provider: LlmProvider): Promise<void> {
    for await (const each of provider.stream?.(HELLO) ?? []) chunks.push(each);
  }

  const overloaded = events([{ type: "error", error: { type: "overloaded_error", message: "Oops" } }]);
  const finished = claude({ content: [text("Done.")] });
  const exception = frame("internalServerException", { message: "Oops" }, "exception");
  test.each<[string, Subject, Served]>([
    ["openai", openai, sse([done, usageEvent, { error: { type: "server_error", message: "Oops" } }])],
    ["anthropic", anthropic, { ...finished, bodyText: `${finished.bodyText}${overloaded.bodyText}` }],
    ["bedrock", bedrock, eventStream([...framesOf([{ text: "Done." }]), exception])],
  ])("an error from %s fails the call, with its usage and no finish chunk", async (_label, subject, reply) => {
    const chunks: ChatCompletionChunk[] = [];
    expect((await failureOf(readInto(chunks, await given(subject, reply)))).code).toBe("unavailable");
    expect(chunks.filter(({ choices }) => choices[0]?.finish_reason)).toEqual([]);
    expect(chunks.at(-1)?.usage?.prompt_tokens).toBe(10);
  });

  test("usage and sources join the one finish chunk, which is last", async () => {
    const chunks: ChatCompletionChunk[] = [];
    const cited = chunk({}, null, { citations: ["https://a.example"] });
    await readInto(chunks, await given(openai, sse([done, usageEvent, cited])));
    expect(chunks).toMatchObject([
      { choices: [{ delta: { content: "Done." }, finish_reason: null }] },
      { choices: [{ delta: { sources: [{ url: "https://a.example" }] }, finish_reason: "stop" }], usage: USAGE },
    ]);
  });

  test.each([
    ["half a call", [chunk(call('{"x":'), "tool_calls")]],
    ["a call with only its name", [chunk(call(""), "tool_calls")]],
    ["a call with only its name, and usage so far", [chunk(call(""), "tool_calls", { usage: USAGE })]],
    ["a call that began after it", [done, chunk(call(""))]],
    ["text that went on", [done, chunk({ content: " And" })]],
  ])("a reset still interrupts %s", async (_label, list) => {
    expect(await faultOf(openai, "stream", sse(list, "reset"))).toEqual(["stream_interrupted", true]);
  });

  test("a call with no arguments stands through a reset once usage has followed it", async () => {
    const reply = sse([chunk(call("")), chunk({}, "tool_calls"), usageEvent], "reset");
    const { choices } = await complete(await given(openai, reply), "stream");
    expect(choices[0]?.message.tool_calls).toEqual([wireCall("a", "f", "{}")]);
  });

  test("a finish that came early loses nothing of a body that ends well", async () => {
    const reply = sse([chunk(call('{"x":'), "tool_calls"), chunk(call("1}"))]);
    const { choices } = await complete(await given(openai, reply), "stream");
    expect(choices[0]?.message.tool_calls).toEqual([wireCall("a", "f", '{"x":1}')]);
  });

  test.each(["reset", "hang"] as const)("a paused turn goes on, though its socket goes on to %s", async (ending) => {
    const paused = claude({ content: [text("One. ")], stop_reason: "pause_turn" });
    const provider = await given(anthropic, { ...paused, ending }, claude({ content: [text("Two.")] }));
    const { choices, usage } = await complete(provider, "stream");
    expect([choices[0]?.message.content, choices[0]?.finish_reason, usage?.prompt_tokens]).toEqual([
      "One. Two.",
      "stop",
      20,
    ]);
  });

  test.each([
    [1000, { usage: USAGE }],
    [5000, {}],
  ])("an open socket is closed after %d ms when the finish has %j", async (limitMs, rest) => {
    const server = await loopback([sse([chunk({ content: "Done." }, "stop", rest)], "hang")]);
    const chunks = openai.at(server.url).stream?.(HELLO)[Symbol.asyncIterator]();
    await chunks?.next();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
    onTestFinished(() => void vi.useRealTimers());
    const ended = vi.fn();
    const last = chunks?.next().finally(ended);
    await vi.advanceTimersByTimeAsync(limitMs - 1);
    expect(ended).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(1);
    expect((await last)?.value.choices[0].finish_reason).toBe("stop");
    await chunks?.next();
    expect(await (await server.request(0)).closedEarly).toBe(true);
  });

  test("an abort still cancels", async () => {
    const controller = new AbortController();
    const provider = await given(openai, sse([done], "hang"));
    const chunks = provider.stream?.(HELLO, { signal: controller.signal })[Symbol.asyncIterator]();
    await chunks?.next();
    const failure = failureOf(Promise.resolve(chunks?.next()));
    await nextTurn();
    controller.abort();
    expect((await failure).code).toBe("cancelled");
  });
});
