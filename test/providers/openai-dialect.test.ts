import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage, ChatOptions } from "../../src/index.js";
import { guessDialect } from "../../src/llm/openai/dialect.js";
import { complete, failureOf, HELLO } from "../support/calls.js";
import type { Served } from "../support/loopback.js";
import { openaiServer } from "../support/openai-server.js";
import { completion, providerAt, refusal, served, streamOf, wireCall } from "../support/openai-wire.js";

const OK = completion({ content: "ok" });
const call = { index: 0, ...wireCall("call_a", "f") };
const signature = { google: { thought_signature: "sig" } };
const detail = { type: "reasoning.text", index: 0 };
const encrypted = { type: "reasoning.encrypted", index: 0, data: "x" };
const thinking = (text: string) => ({ type: "thinking", thinking: [{ type: "text", text }] });

function answered(message: AssistantMessage | undefined): ChatMessage[] {
  const id = message?.tool_calls?.[0]?.id;
  return JSON.parse(JSON.stringify([...HELLO, message, { role: "tool", tool_call_id: id, content: "1" }]));
}

describe.each([
  ["reasoning_content", [{ reasoning_content: "a" }, { reasoning_content: "b" }], call, { reasoning_content: "ab" }],
  ["reasoning", [{ reasoning: "a" }, { reasoning: "b" }], call, { reasoning: "ab" }],
  ["thinking parts", [{ content: [thinking("a")] }, { content: [thinking("b")] }], call, { content: [thinking("ab")] }],
  [
    "reasoning_details",
    [
      { reasoning: "a", reasoning_details: [{ ...detail, text: "a", signature: "" }] },
      { reasoning: "b", reasoning_details: [{ ...detail, text: "b" }] },
      { reasoning_details: [{ ...detail, signature: "sig" }, encrypted, encrypted] },
    ],
    call,
    { reasoning_details: [{ ...detail, text: "ab", signature: "sig" }, encrypted, encrypted] },
  ],
  ["a signed call", [], { ...call, extra_content: signature }, { tool_calls: [{ extra_content: signature }] }],
  ["a long id", [], { ...call, id: "x".repeat(60) }, { tool_calls: [{ id: "x".repeat(60) }] }],
])("%s", (_label, deltas, toolCall, returned) => {
  const first = streamOf([...deltas, { tool_calls: [toolCall] }], "tool_calls");

  test("goes back to the model that gave it, after streaming and JSON", async () => {
    const { provider, requests } = await served([first, OK]);
    await provider.chat(answered((await complete(provider, "stream")).choices[0]?.message));
    expect(requests[1]?.body.messages[1]).toMatchObject(returned);
  });

  test("is kept from another model on the same wire", async () => {
    const { choices } = await complete((await served([first])).provider, "stream");
    const other = await openaiServer();
    await providerAt(other.url, { model: "other" }).chat(answered(choices[0]?.message));
    expect(other.requests).toHaveLength(1);
  });
});

describe("a refusal that names a point of dialect", () => {
  const history = answered({ role: "assistant", content: null, tool_calls: [wireCall("call_a", "f")] });
  const schema = { type: "object", properties: {} };
  const options: ChatOptions = {
    maxTokens: 7,
    responseFormat: { type: "json_schema", json_schema: { name: "o", schema } },
  };
  const useCompletionTokens = refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.");
  const unwrapped: Served = { status: 422, body: { detail: [{ type: "extra_forbidden", loc: ["stream_options"] }] } };

  test.each([
    [/"max_completion_tokens":7/, useCompletionTokens],
    [/^(?!.*stream_options)/, unwrapped],
    [/fits this JSON Schema.*"json_object"/, refusal(400, "This response_format type is unavailable now")],
    [/"tool_call_id":"[a-z\d]{9}"/, refusal(400, "Tool call id was call_a but must have a length of 9.")],
    [/"reasoning_content":""/, refusal(400, "Missing `reasoning_content` field in the assistant message")],
    [/skip_thought_signature_validator/, refusal(400, "Function call is missing a thought_signature")],
  ])("is answered with %s, then and from then on", async (fixed, refused) => {
    const { provider, requests } = await served([refused, OK, OK]);
    await complete(provider, "stream", history, options);
    await complete(provider, "stream", history, options);
    expect(requests.map(({ body }) => fixed.test(JSON.stringify(body)))).toEqual([false, true, true]);
  });

  test("is an error when the setting was fixed by hand", async () => {
    const { provider, requests } = await served([useCompletionTokens], { dialect: { maxTokensField: "max_tokens" } });
    expect((await failureOf(provider.chat(HELLO, options))).code).toBe("invalid_request");
    expect(requests).toHaveLength(1);
  });

  test("is an error when the fault is in one schema", async () => {
    const { provider, requests } = await served([refusal(400, "Invalid schema in json_schema: 'x' is not supported.")]);
    expect((await failureOf(provider.chat(HELLO, options))).code).toBe("invalid_request");
    expect(requests).toHaveLength(1);
  });

  test("is an error when the server refuses both forms", async () => {
    const neither = refusal(400, "Unknown field max_completion_tokens");
    const { provider, requests } = await served(({ body }) => (body.max_tokens ? useCompletionTokens : neither));
    expect((await failureOf(provider.chat(HELLO, options))).code).toBe("invalid_request");
    expect(requests).toHaveLength(2);
  });
});

test.each([
  ["api.openai.com", { maxTokensField: "max_completion_tokens", thinkTags: false }],
  ["api.mistral.ai", { maxTokensField: "max_tokens", streamOptions: false, shortCallIds: true }],
  ["api.deepseek.com", { jsonSchema: false, returnReasoning: "required" }],
  ["generativelanguage.googleapis.com", { signedCalls: true }],
  ["notdeepseek.com", { jsonSchema: true, returnReasoning: "own" }],
])("the dialect of %s is known without asking", (host, dialect) => {
  expect(guessDialect(host, "model")).toMatchObject(dialect);
});
