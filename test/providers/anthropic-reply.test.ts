// These replies are written from the SDK's types. None is recorded.
import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage } from "../../src/index.js";
import { events, refusal, served, text, type WireBlock } from "../support/anthropic-wire.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";

const PAGE = { url: "https://example.test/tides", title: "Tides" };
const OTHER_PAGE = { url: "https://example.test/moon", title: "Moon" };
const THINKING = { type: "thinking", thinking: "Look it up. 🌊", signature: "c2ln" };
const SEARCH = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "tides" } };
const FOUND = {
  type: "web_search_tool_result",
  tool_use_id: SEARCH.id,
  content: [PAGE, OTHER_PAGE].map((page) => ({ type: "web_search_result", ...page, encrypted_content: "ZW5j" })),
};
const CITED = {
  ...text("High tide is at six."),
  citations: [{ type: "web_search_result_location", ...PAGE, cited_text: "6:00", encrypted_index: "aWR4" }],
};
const CALL = { type: "tool_use", id: "toolu_1", name: "note", input: { at: 6 } };
const BLOCKS: WireBlock[] = [
  THINKING,
  { type: "redacted_thinking", data: "cmVk" },
  text("Searching. "),
  SEARCH,
  FOUND,
  { type: "thinking", thinking: "", signature: "b25seQ" },
  CITED,
  CALL,
];
const THANKS: ChatMessage = { role: "user", content: "Thanks" };

describe.each(MODES)("%s", (mode) => {
  /** The answer to `content`, and the request that follows once it has been through JSON and `edit`. */
  async function roundTrip(content: WireBlock[], edit: Partial<AssistantMessage> = {}, fields = {}) {
    const { provider, requests } = await served([{ content, ...fields }]);
    const [choice] = (await complete(provider, mode)).choices;
    const message: AssistantMessage = { ...JSON.parse(JSON.stringify(choice?.message)), ...edit };
    const results = message.tool_calls?.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "done" }) as const);
    await provider.chat([...HELLO, message, ...(results ?? [THANKS])]);
    return { ...choice, next: requests[1]?.body, returned: requests[1]?.body.messages[1]?.content };
  }

  test("reads text, reasoning, sources and only the calls that are ours to run", async () => {
    expect((await roundTrip(BLOCKS)).message).toEqual({
      role: "assistant",
      content: "Searching. High tide is at six.",
      reasoning: THINKING.thinking,
      tool_calls: [{ id: CALL.id, type: "function", function: { name: "note", arguments: '{"at":6}' } }],
      sources: [{ ...PAGE, text: "6:00" }, OTHER_PAGE],
      provider_data: { anthropic: expect.any(Object) },
    });
  });

  test("returns every block unchanged and in order", async () => {
    expect((await roundTrip(BLOCKS)).returned).toEqual(BLOCKS);
  });

  test("carries nothing for plain text and calls", async () => {
    const { message } = await roundTrip([text("Noting."), { ...CALL, caller: { type: "direct" } }]);
    expect(message).not.toHaveProperty("provider_data");
  });

  test("sends edited text in place of the old, of which it keeps no copy", async () => {
    const { returned, message } = await roundTrip(BLOCKS, { content: "[removed]" });
    expect(returned).toEqual([...BLOCKS.slice(0, 2), ...BLOCKS.slice(3, 6), text("[removed]"), CALL]);
    expect(JSON.stringify(message?.provider_data)).not.toMatch(/Searching|High tide/);
  });

  test("sends a call with the id and arguments that it has now", async () => {
    const tool_calls = [{ id: "new_id", type: "function", function: { name: "note", arguments: '{"at":7}' } }] as const;
    const { returned } = await roundTrip([THINKING, CALL], { tool_calls, content: "Added." });
    expect(returned).toEqual([THINKING, text("Added."), { ...CALL, id: "new_id", input: { at: 7 } }]);
  });

  test("does not end a message in thinking when its calls were removed", async () => {
    const { returned } = await roundTrip([THINKING, CALL], { tool_calls: undefined });
    expect(returned).toEqual([THINKING, text("(no reply)")]);
  });

  test("returns no blank text, unsigned thinking or search without a result", async () => {
    const content = [{ ...THINKING, signature: "" }, text("\n"), CITED, text(" "), text("So"), SEARCH];
    const { returned } = await roundTrip(content, {}, { stop_reason: "max_tokens" });
    expect(returned).toEqual([{ ...CITED, text: `${CITED.text} ` }, text("So")]);
  });

  test("returns to the container whose code is waiting for a call", async () => {
    const code = { ...SEARCH, name: "code_execution" };
    const content = [code, { ...CALL, caller: { type: "code_execution_20250825", tool_id: code.id } }];
    const { returned, next } = await roundTrip(content, {}, { container: { id: "container_1" } });
    expect([returned, next?.container]).toEqual([content, "container_1"]);
  });

  test("names cited documents and fetched pages, but no failed search", async () => {
    const citations = [{ type: "char_location", document_index: 0, document_title: "Log", cited_text: "six" }];
    const fetched = { type: "web_fetch_result", url: PAGE.url, content: { type: "document", title: PAGE.title } };
    const { message } = await roundTrip([
      { ...FOUND, content: { type: "web_search_tool_result_error", error_code: "unavailable" } },
      { type: "web_fetch_tool_result", tool_use_id: "srvtoolu_2", content: fetched },
      { ...text("Six."), citations },
    ]);
    expect(message?.sources).toEqual([{ id: "0", title: "Log", text: "six" }, PAGE]);
  });

  test.each([
    ["tool_use", "tool_calls"],
    ["stop_sequence", "tool_calls"],
    ["max_tokens", "length"],
    ["model_context_window_exceeded", "length"],
    ["refusal", "content_filter"],
    ["schema_enforcement_failed", "other"],
    ["something_new", "other"],
  ])("a call that ends with %s finishes as %s", async (stop_reason, finish_reason) => {
    expect(await roundTrip([CALL], {}, { stop_reason })).toMatchObject({
      finish_reason,
      raw_finish_reason: stop_reason,
    });
  });

  test("gives the reason for a refusal", async () => {
    const { message } = await roundTrip([], {}, { stop_reason: "refusal", stop_details: { explanation: "Policy." } });
    expect(message).toEqual({ role: "assistant", content: null, refusal: "Policy." });
  });

  test("goes on with a paused turn, as one message with the usage of both requests", async () => {
    const usage = {
      input_tokens: 1,
      cache_read_input_tokens: 20,
      cache_creation_input_tokens: 300,
      output_tokens: 9,
      output_tokens_details: { thinking_tokens: 4 },
    };
    const { provider, requests } = await served([
      { content: BLOCKS.slice(0, 4), stop_reason: "pause_turn", usage },
      { content: BLOCKS.slice(4), usage },
    ]);
    const completion = await complete(provider, mode);
    expect(requests[1]?.body.messages.at(-1)).toEqual({ role: "assistant", content: BLOCKS.slice(0, 4) });
    expect(completion.choices[0]?.message).toEqual((await roundTrip(BLOCKS)).message);
    expect(completion.usage).toEqual({
      prompt_tokens: 642,
      completion_tokens: 18,
      total_tokens: 660,
      prompt_tokens_details: { cached_tokens: 40, cache_write_tokens: 600 },
      completion_tokens_details: { reasoning_tokens: 8 },
    });
  });

  test("stops after maxContinuations, with a message that can be sent again to go on", async () => {
    const paused = [[SEARCH], [FOUND]].map((content) => ({ content, stop_reason: "pause_turn" }));
    const { provider, requests } = await served(paused, { maxContinuations: 1 });
    const { choices } = await complete(provider, mode);
    expect(choices[0]).toMatchObject({ finish_reason: "other", raw_finish_reason: "pause_turn" });
    expect(requests).toHaveLength(2);
    await provider.chat([...HELLO, ...choices.map(({ message }) => message)]);
    expect(requests[2]?.body.messages.at(-1)).toEqual({ role: "assistant", content: [SEARCH, FOUND] });
  });

  test.each([
    [refusal(529, "overloaded_error", "Overloaded"), "unavailable", true],
    [refusal(403, "permission_error", "No access"), "auth", false],
    [refusal(413, "request_too_large", "Request exceeds the maximum size"), "invalid_request", false],
    [refusal(400, "invalid_request_error", "Your credit balance is too low"), "rate_limited", false],
    [
      refusal(400, "invalid_request_error", "input length and `max_tokens` exceed context limit"),
      "context_overflow",
      false,
    ],
    [
      refusal(429, "rate_limit_error", "Limit", { details: { error_code: "enforced_spend_limit_reached" } }),
      "rate_limited",
      false,
    ],
    [refusal(200, "overloaded_error", "Overloaded"), "unavailable", true],
    [{ body: { id: "msg_1" } }, "bad_response", false],
    [{ body: { content: [null], stop_reason: "end_turn" } }, "bad_response", false],
  ])("%j is %s", async (reply, code, retryable) => {
    const { provider } = await served([reply]);
    expect(await failureOf(complete(provider, mode))).toMatchObject({ code, retryable });
  });
});

const START = { type: "message_start", message: { id: "msg_1", content: [], usage: { input_tokens: 3 } } };

test.each([
  ["overloaded_error", "unavailable"],
  ["rate_limit_error", "rate_limited"],
  ["invalid_request_error", "invalid_request"],
])("the event %s in a stream is %s", async (type, code) => {
  const { provider } = await served([events([START, { type: "error", error: { type, message: "No." } }])]);
  expect(await failureOf(complete(provider, "stream"))).toMatchObject({ code, context: { vendorCode: type } });
});

test("a stream that fails before it has said anything is retried", async () => {
  const error = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  const { provider } = await served([events([START, error])], { maxRetries: 1 });
  expect((await complete(provider, "stream")).choices[0]?.message.content).toBe("ok");
});

test("a continuation that is cut short is not a finished turn", async () => {
  const { provider } = await served([{ content: [text("So"), SEARCH], stop_reason: "pause_turn" }, events([START])]);
  expect(await failureOf(complete(provider, "stream"))).toMatchObject({ code: "stream_interrupted" });
});
