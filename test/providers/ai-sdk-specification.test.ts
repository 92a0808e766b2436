// The models here are written from the specification, for what the installed packages never give.
import { createOpenAI } from "@ai-sdk/openai";
import { expect, test } from "vitest";
import { type AiSdkModel, fromAiSdk } from "../../src/llm/ai-sdk/index.js";
import { failureOf, HELLO } from "../support/calls.js";

function giving(result: object, fields: Partial<AiSdkModel> = {}) {
  const calls: { prompt: { content: unknown }[] }[] = [];
  const model: AiSdkModel = {
    specificationVersion: "v4",
    provider: "acme.chat",
    modelId: "m",
    async doGenerate(options) {
      calls.push(options);
      return { content: [], finishReason: { unified: "stop" }, ...result };
    },
    doStream: () => Promise.reject(new Error("This model does not stream.")),
    ...fields,
  };
  return { model, calls, provider: fromAiSdk(model, { maxRetries: 0 }) };
}

const vendor = createOpenAI({ apiKey: "dummy" });

test.each([
  ["an id", "openai/gpt-5", /not the id of one/],
  ["a provider", vendor, /Call it to get a model/],
  ["an embedding model", vendor.embedding("m"), /takes a language model/],
  ["nothing", undefined, /takes a language model/],
  ["an older model", { ...giving({}).model, specificationVersion: "v1" }, /this model's is v1/],
])("%s is refused at once", (_label, model, message) => {
  expect(() => fromAiSdk(model as never)).toThrow(message);
});

test("the provider is named for the model, unless it is given a name", () => {
  const { model } = giving({});
  expect(fromAiSdk(model)).toMatchObject({ name: "acme.chat", model: "m", maxRetries: 2 });
  expect(fromAiSdk(model, { name: "backup" }).name).toBe("backup");
  expect(() => fromAiSdk(model, { apiKey: "dummy" } as never)).toThrow(/where the model is made/);
});

test.each([
  [{ providerOptions: { effort: "low" } }, "{ acme: { effort } }"],
  [{ providerOptions: { tools: [{ type: "web_search" }] } }, "needs an id"],
  [{ toolChoice: "required" as const }, "no tools are offered"],
])("%j is refused with a remedy", async (options, remedy) => {
  const error = await failureOf(giving({}).provider.chat(HELLO, options));
  expect(error).toMatchObject({ code: "invalid_request", message: expect.stringContaining(remedy) });
});

test("signatures on text and calls, custom parts and odd ids go back as they came", async () => {
  const signed = (signature: string) => ({ acme: { signature } });
  const call = { type: "tool-call", toolCallId: "functions.a:0", toolName: "a" };
  const { provider, calls } = giving({
    content: [
      { type: "reasoning", text: "Unsigned." },
      { type: "custom", kind: "acme.state", providerMetadata: signed("1") },
      { ...call, input: "null", providerMetadata: signed("2") },
      { type: "text", text: "", providerMetadata: signed("3") },
    ],
  });
  const { choices } = await provider.chat(HELLO);
  const result = { role: "tool", tool_call_id: call.toolCallId, content: "ok" } as const;
  await provider.chat([...HELLO, JSON.parse(JSON.stringify(choices[0]?.message)), result]);
  expect(calls[1]?.prompt.slice(1).map(({ content }) => content)).toEqual([
    [
      { type: "reasoning", text: "Unsigned." },
      { type: "custom", kind: "acme.state", providerOptions: signed("1") },
      { ...call, input: {}, providerOptions: signed("2") },
      { type: "text", text: "", providerOptions: signed("3") },
    ],
    [{ ...call, type: "tool-result", output: { type: "text", value: "ok" } }],
  ]);
});

test("citations of a text and documents are sources", async () => {
  const source = { type: "source", sourceType: "url", id: "made-up", url: "https://example.com/a" };
  const content = [
    { type: "text", text: "Hi", citations: [{ source, citedText: "Hello" }] },
    { type: "source", sourceType: "document", id: "doc-1", title: "Notes" },
  ];
  expect((await giving({ content }).provider.chat(HELLO)).choices[0]?.message.sources).toEqual([
    { url: "https://example.com/a", text: "Hello" },
    { id: "doc-1", title: "Notes" },
  ]);
});

test.each([
  [{ finishReason: { unified: "content-filter", raw: "SAFETY" } }, "content_filter", "SAFETY"],
  [{ finishReason: { unified: "error", raw: "MALFORMED_FUNCTION_CALL" } }, "other", "MALFORMED_FUNCTION_CALL"],
  [{ finishReason: "unknown", content: [{ type: "text", text: "Hi" }] }, "other", "unknown"],
  [{ content: [{ type: "tool-approval-request" }] }, "other", "tool-approval-request"],
])("%j is %s", async (result, finish_reason, raw_finish_reason) => {
  expect((await giving(result).provider.chat(HELLO)).choices[0]).toMatchObject({ finish_reason, raw_finish_reason });
});

test("a generation that ends in an error is a failure that may pass", async () => {
  const error = await failureOf(giving({ finishReason: "error" }).provider.chat(HELLO));
  expect(error).toMatchObject({ code: "unavailable", retryable: true });
});

test.each([
  ["anthropic.messages", { totalTokens: 15, cachedInputTokens: 80 }, 97, 5],
  ["google.generative-ai", { totalTokens: 35, reasoningTokens: 20 }, 10, 25],
])("in v2, what %s counts apart is added in", async (provider, counts, prompt_tokens, completion_tokens) => {
  const usage = { inputTokens: 10, outputTokens: 5, ...counts };
  const result = { usage, providerMetadata: { anthropic: { cacheCreationInputTokens: 7 } } };
  const reply = await giving(result, { provider, specificationVersion: "v2" }).provider.chat(HELLO);
  expect(reply.usage).toMatchObject({ prompt_tokens, completion_tokens });
});
