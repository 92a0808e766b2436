// These replies are written from the SDK's types, not recorded.
import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { DUMMY_KEY, event, refusal, reply, replying, served } from "../support/gemini-wire.js";
import { loopback, sse } from "../support/loopback.js";

const CALL = { functionCall: { name: "now" } };

describe.each(MODES)("%s", (mode) => {
  const only = (body: object) => (mode === "chat" ? { body } : sse([body]));

  test.each([
    ["STOP", "tool_calls"],
    ["MAX_TOKENS", "length"],
    ["CONTINUATION", "length"],
    ["RECITATION", "content_filter"],
    ["IMAGE_SAFETY", "content_filter"],
    ["MODEL_ARMOR", "content_filter"],
    ["MALFORMED_FUNCTION_CALL", "other"],
    ["NOT_YET_INVENTED", "other"],
  ])("%s after a call is %s, and nothing is sent again", async (raw, finish) => {
    const { provider, requests } = await served(({ path }) =>
      reply(path, [CALL], raw, { continuationToken: "bW9yZQ==" }),
    );
    const { choices } = await complete(provider, mode);
    expect(choices[0]).toMatchObject({ finish_reason: finish, raw_finish_reason: raw });
    expect(choices[0]?.message.tool_calls?.[0]?.function).toEqual({ name: "now", arguments: "{}" });
    expect(requests).toHaveLength(1);
  });

  test("a blocked prompt is content_filter", async () => {
    const blocked = { promptFeedback: { blockReason: "OTHER" }, usageMetadata: { promptTokenCount: 7 } };
    expect(await complete((await served([only(blocked)])).provider, mode)).toMatchObject({
      choices: [{ message: { content: null }, finish_reason: "content_filter", raw_finish_reason: "OTHER" }],
      usage: { prompt_tokens: 7, completion_tokens: 0, total_tokens: 7 },
    });
  });

  test("the tokens of Google's tools count as prompt, and those of thoughts as completion", async () => {
    const usageMetadata = { promptTokenCount: 10, toolUsePromptTokenCount: 5, thoughtsTokenCount: 3 };
    const { provider } = await served([only({ ...event([], "STOP"), usageMetadata })]);
    expect((await complete(provider, mode)).usage).toMatchObject({
      prompt_tokens: 15,
      completion_tokens: 3,
      total_tokens: 18,
    });
  });

  test("grounds, pages that were read and citations become sources", async () => {
    const web = { web: { uri: "https://a.example", title: "A" } };
    const metadata = {
      groundingMetadata: { groundingChunks: [web, web, { retrievedContext: { documentName: "doc", text: "Said." } }] },
      urlContextMetadata: {
        urlMetadata: [
          { retrievedUrl: "https://b.example", urlRetrievalStatus: "URL_RETRIEVAL_STATUS_SUCCESS" },
          { retrievedUrl: "https://gone.example", urlRetrievalStatus: "URL_RETRIEVAL_STATUS_ERROR" },
        ],
      },
      citationMetadata: { citationSources: [{ uri: "https://c.example", endIndex: 3 }, { endIndex: 9 }] },
    };
    const { provider } = await served(({ path }) => reply(path, [{ text: "ok" }], "STOP", metadata));
    expect((await complete(provider, mode)).choices[0]?.message.sources).toEqual([
      { url: "https://a.example", title: "A" },
      { id: "doc", text: "Said." },
      { url: "https://b.example" },
      { url: "https://c.example" },
    ]);
  });

  test("a call that comes in pieces is never passed on", async () => {
    const { provider } = await replying([{ functionCall: { name: "now", willContinue: true } as never }]);
    expect(await failureOf(complete(provider, mode))).toMatchObject({ code: "bad_response" });
  });

  test.each([
    ["a delay in the body", [{ retryDelay: "1.5s" }], { retryable: true, context: { retryAfterMs: 1500 } }],
    [
      "a daily quota",
      [{ violations: [{ quotaId: "RequestsPerDayPerModel" }] }, { retryDelay: "9s" }],
      { retryable: false },
    ],
  ])("a 429 with %s", async (_label, details, expected) => {
    const { provider } = await served([refusal(429, "You exceeded your quota.", "RESOURCE_EXHAUSTED", details)]);
    expect(await failureOf(complete(provider, mode))).toMatchObject({ code: "rate_limited", ...expected });
  });

  test.each([
    [
      "a delay in a header",
      { status: 503, headers: { "retry-after": "2" }, bodyText: "<html>" },
      { code: "unavailable", context: { retryAfterMs: 2000 } },
    ],
    [
      "an error in an array",
      { status: 403, body: [{ error: { code: 403, message: "Denied." } }] },
      { code: "auth", message: expect.stringContaining(": Denied.") },
    ],
    ["an error with status 200", { ...refusal(503, "Overloaded."), status: 200 }, { code: "unavailable" }],
    ["JSON that is no reply", { body: { hello: "world" } }, { code: "bad_response" }],
    [
      "a quoted key",
      refusal(400, `API key not valid: ${DUMMY_KEY}`),
      { code: "auth", message: expect.not.stringContaining(DUMMY_KEY) },
    ],
  ])("%s is read", async (_label, response, expected) => {
    expect(await failureOf(complete((await served([response])).provider, mode))).toMatchObject(expected);
  });

  test("the key does not follow a redirect", async () => {
    const other = await loopback([]);
    const { provider } = await served([{ status: 307, headers: { location: other.url }, bodyText: "" }]);
    expect(await failureOf(complete(provider, mode))).toMatchObject({ code: "bad_response" });
    expect(other.requests).toEqual([]);
  });
});

test.each([undefined, "same"])(
  "calls with the id %s get ids that are new, and the same from chat and stream",
  async (id) => {
    const call = { functionCall: { name: "now", id } };
    const { provider } = await replying([call, call]);
    const history: ChatMessage[] = [...HELLO];
    const ids: string[] = [];
    for (let turn = 0; turn < 3; turn++) {
      const message = (await provider.chat(history)).choices[0]?.message as AssistantMessage;
      expect((await complete(provider, "stream", history)).choices[0]?.message).toEqual(message);
      history.push(message);
      for (const made of message.tool_calls ?? []) {
        ids.push(made.id);
        history.push({ role: "tool", tool_call_id: made.id, content: "noon" });
      }
    }
    expect(new Set(ids).size).toBe(6);
  },
);

test.each([
  ["an error event", sse([event([{ text: "a" }]), refusal(429, "Slow down.").body]), "rate_limited"],
  ["half an event", { ...sse([]), bodyText: 'data: {"candidates":[' }, "stream_interrupted"],
  ["an unspecified reason", sse([event([{ text: "a" }], "FINISH_REASON_UNSPECIFIED")]), "stream_interrupted"],
])("a stream that ends with %s fails", async (_label, response, code) => {
  expect(await failureOf(complete((await served([response])).provider, "stream"))).toMatchObject({
    code,
    retryable: true,
  });
});

test("a gateway that answers a stream whole is understood", async () => {
  const { provider } = await served([{ body: [event([{ text: "a" }]), event([{ text: "b" }], "STOP")] }]);
  expect((await complete(provider, "stream")).choices[0]?.message.content).toBe("ab");
});
