// The replies here are written from the SDK's types, not recorded.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage } from "../../src/index.js";
import { BareJson } from "../../src/llm/bedrock/bare-json.js";
import { eventStream, frame, framesOf, NOVA, OK, providerAt, refusal, reply, served } from "../support/bedrock-wire.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";

const thought = (text: string, signature?: string) => ({ reasoningContent: { reasoningText: { text, signature } } });
const use = (toolUseId: string) => ({ toolUse: { toolUseId, name: "add", input: { n: 1 } } });
const REDACTED = { reasoningContent: { redactedContent: "AP/+gA==" } };
const INTERLEAVED = [
  thought("One.", "s1"),
  { text: "A " },
  REDACTED,
  use("a"),
  thought("", "s2"),
  { text: "B" },
  use("b"),
];

const after = (message: AssistantMessage | undefined): ChatMessage[] => [
  ...HELLO,
  JSON.parse(JSON.stringify(message)),
  ...(message?.tool_calls ?? []).map(({ id }) => ({ role: "tool", tool_call_id: id, content: "2" }) as const),
  ...HELLO,
];

describe.each(MODES)("%s", (mode) => {
  test("returns signed and redacted reasoning unchanged and in its place", async () => {
    const { provider, requests } = await served(reply(INTERLEAVED, "tool_use"));
    const message = (await complete(provider, mode)).choices[0]?.message;
    expect(message).toMatchObject({ content: "A B", reasoning: "One.", tool_calls: [{ id: "a" }, { id: "b" }] });
    await complete(provider, mode, after(message));
    expect(requests[1]?.body.messages[1]?.content).toEqual(INTERLEAVED);
  });

  test("keeps the reasoning, and none of the old text, of a message that was edited", async () => {
    const { provider, requests } = await served(reply(INTERLEAVED, "tool_use"));
    const message = (await complete(provider, mode)).choices[0]?.message as AssistantMessage;
    await complete(provider, mode, after({ ...message, content: "Edited" }));
    expect(requests[1]?.body.messages[1]?.content).toEqual(INTERLEAVED.with(1, { text: "Edited" }).toSpliced(5, 1));
  });

  test("keeps one maker's reasoning from another's model", async () => {
    const { provider, requests, url } = await served(reply([thought("One.", "s1"), { text: "A" }]));
    const message = (await complete(provider, mode)).choices[0]?.message;
    await complete(providerAt(url, { model: NOVA }), mode, after(message));
    expect(requests[1]?.body.messages[1]?.content).toEqual([{ text: "A" }]);
  });

  test("shows reasoning with no signature, and carries nothing for it", async () => {
    const { provider } = await served(reply([thought("One."), { text: "A" }]));
    expect((await complete(provider, mode)).choices[0]?.message).toEqual({
      role: "assistant",
      content: "A",
      reasoning: "One.",
    });
  });

  test("gives citations as sources, and no call for a tool that Bedrock ran", async () => {
    const ran = [
      { toolUse: { toolUseId: "g", name: "nova_grounding", input: { query: "q" }, type: "server_tool_use" } },
      { toolResult: { toolUseId: "g", status: "success", content: [{ text: "[HIDDEN]" }] } },
    ];
    const web = { location: { web: { url: "https://a.example/" } } };
    const citations = [web, web, { title: "Notes", source: "doc-1", sourceContent: [{ text: "Quoted." }] }];
    const cited = { citationsContent: { content: [{ text: "is so." }], citations } };
    const { provider, requests } = await served(reply([...ran, { text: "It " }, cited]), { model: NOVA });
    const options = { providerOptions: { tools: [{ systemTool: { name: "nova_grounding" } }] } };
    const [choice] = (await complete(provider, mode, HELLO, options)).choices;
    const sources = [{ url: "https://a.example/" }, { title: "Notes", id: "doc-1", text: "Quoted." }];
    expect(choice).toMatchObject({ finish_reason: "stop", message: { content: "It is so.", sources } });
    expect(choice?.message.tool_calls).toBeUndefined();

    await complete(provider, mode, after(choice?.message), options);
    await complete(provider, mode, after(choice?.message));
    const texts = [{ text: "It " }, { text: "is so." }];
    expect(requests.slice(1).map(({ body }) => body.messages[1]?.content)).toEqual([[...ran, ...texts], texts]);
  });

  test.each([
    ["end_turn", "tool_calls"],
    ["max_tokens", "length"],
    ["model_context_window_exceeded", "length"],
    ["content_filtered", "content_filter"],
    ["malformed_tool_use", "other"],
    ["not_yet_invented", "other"],
  ])("a call that ends with %s finishes as %s", async (raw_finish_reason, finish_reason) => {
    const { provider } = await served(reply([use("a")], raw_finish_reason));
    expect((await complete(provider, mode)).choices[0]).toMatchObject({ finish_reason, raw_finish_reason });
  });

  test("counts cached tokens among the prompt's", async () => {
    const usage = { inputTokens: 2, outputTokens: 5, cacheReadInputTokens: 30, cacheWriteInputTokens: 400 };
    const { provider } = await served(reply([{ text: "A" }], "stop_sequence", usage));
    expect((await complete(provider, mode)).usage).toEqual({
      prompt_tokens: 432,
      completion_tokens: 5,
      total_tokens: 437,
      prompt_tokens_details: { cached_tokens: 30, cache_write_tokens: 400 },
    });
  });

  test("gives bare JSON from a model that could only be asked for it", async () => {
    const { provider } = await served(reply([{ text: 'Here:\n```json\n{"n": 1}\n```\nDone.' }]));
    const { choices } = await complete(provider, mode, HELLO, { responseFormat: { type: "json_object" } });
    expect(choices[0]?.message.content).toBe('{"n": 1}');
  });

  test.each([
    [429, "ThrottlingException", "Too many tokens, please wait before trying again.", "rate_limited", true],
    [429, "ModelNotReadyException", "Not ready.", "rate_limited", true],
    [400, "ServiceQuotaExceededException", "Over the limit.", "rate_limited", false],
    [408, "ModelTimeoutException", "Too slow.", "unavailable", true],
    [424, "ModelErrorException", "Model produced invalid sequence as part of ToolUse.", "bad_response", true],
    [503, "ServiceUnavailableException", "Busy.", "unavailable", true],
    [403, "AccessDeniedException", "No access to the model.", "auth", false],
    [404, "ResourceNotFoundException", "End of life.", "not_found", false],
    [400, "ValidationException", "Input is too long for requested model.", "context_overflow", false],
  ])("status %s with %s", async (status, vendorCode, text, code, retryable) => {
    const headers = { "retry-after": "2", "x-amzn-requestid": "r-1" };
    const { provider, requests } = await served(() => refusal(status, vendorCode, text, headers));
    const context = { status, vendorCode, retryAfterMs: 2000, requestId: "r-1" };
    const message = expect.stringContaining(text);
    expect(await failureOf(complete(provider, mode))).toMatchObject({ code, retryable, context, message });
    expect(requests).toHaveLength(1);
  });

  test.each([
    [502, "<html><title>Bad Gateway</title></html>", "text/html", "unavailable"],
    [200, "<!DOCTYPE html><title>Sign in</title>", "text/html", "bad_response"],
    [200, '{"Output":{"__type":"UnknownOperationException"}}', "application/json", "bad_response"],
  ])("status %s with the body %s", async (status, bodyText, type, code) => {
    const { provider } = await served([{ status, bodyText, headers: { "content-type": type } }]);
    const error = await failureOf(complete(provider, mode));
    expect(error.code).toBe(code);
    expect(error.message).not.toMatch(/<|\$response/);
  });
});

describe.each([0, 2])("after %s frames", (count) => {
  const start = framesOf([{ text: "Hello there" }]).slice(0, count);

  test.each([
    ["throttlingException", "rate_limited", true],
    ["modelStreamErrorException", "unavailable", true],
    ["internalServerException", "unavailable", true],
    ["serviceUnavailableException", "unavailable", true],
    ["modelTimeoutException", "unavailable", true],
    ["validationException", "invalid_request", false],
  ])("the exception %s is %s", async (name, code, retryable) => {
    const { provider } = await served([eventStream([...start, frame(name, { message: "It broke." }, "exception")])]);
    const message = expect.stringContaining("It broke.");
    expect(await failureOf(complete(provider, "stream"))).toMatchObject({ code, retryable, message });
  });

  test("half a frame is worth a retry", async () => {
    const { provider } = await served([eventStream([...start, frame("messageStop", {}).subarray(0, 30)])]);
    expect(await failureOf(complete(provider, "stream"))).toMatchObject({
      code: "stream_interrupted",
      retryable: true,
    });
  });
});

test("an exception that follows only messageStart is retried", async () => {
  const throttled = eventStream([frame("messageStart", {}), frame("throttlingException", {}, "exception")]);
  const { provider } = await served((request, index) => (index ? OK(request) : throttled), { maxRetries: 1 });
  expect((await complete(provider, "stream")).choices[0]?.message.content).toBe("ok");
});

test.each([
  ['{"a":"}\\"{","b":{}} Done.', '{"a":"}\\"{","b":{}}'],
  ['<thinking>\n{"draft":1}</thinking> {"a":1}', '{"a":1}'],
  ['Use {this}: ```{"a":1}```', '{"a":1}'],
  ["I cannot {do} that.", "I cannot {do} that."],
  ['{"cut":', '{"cut":'],
])("the JSON in %j is %j, however it is cut", (text, expected) => {
  fc.assert(
    fc.property(fc.array(fc.nat(text.length)), (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b)];
      const json = new BareJson();
      expect(edges.map((at, index) => json.add(text.slice(at, edges[index + 1]))).join("") + json.end()).toBe(expected);
    }),
  );
});
