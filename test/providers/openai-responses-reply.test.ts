// The replies here are written from the types of the openai package. They are not recorded traffic.
import { describe, expect, test } from "vitest";
import { type ChatOptions, FunctionCallingAgent, functionTool } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { loopback, type Served, sse } from "../support/loopback.js";
import {
  callItem,
  eventStream,
  eventsOf,
  type Item,
  messageItem,
  type ResponsesRequest,
  reasoningItem,
  respond,
  responseOf,
} from "../support/openai-responses-wire.js";
import { providerAt } from "../support/openai-wire.js";

async function providerFor(answer: (request: ResponsesRequest) => Served) {
  const { url } = await loopback<ResponsesRequest>(({ body }) => answer(body));
  return providerAt(url, { api: "responses" });
}

const CITED = { type: "url_citation", url: "https://a.example", title: "A", start_index: 0, end_index: 2 };
const FILE = { type: "file_citation", file_id: "file_1", filename: "a.pdf", index: 0 };
const BUSY = [
  reasoningItem("rs_1", "First 思考.", "Second."),
  messageItem("msg_1", "Let me look.", { phase: "commentary" }),
  { type: "web_search_call", id: "ws_1", status: "completed", action: { type: "search", query: "rain" } },
  reasoningItem("rs_2", "Third."),
  messageItem("msg_2", "It rains 🌧", {}, [CITED, CITED, FILE]),
  callItem("1", "add", '{"a":1}'),
  callItem("2", "now", ""),
];

describe.each(MODES)("%s", (mode) => {
  const reply = async (output: readonly Item[], rest: object = {}, options: ChatOptions = {}) =>
    complete(await providerFor((request) => respond(request, output, rest)), mode, HELLO, options);

  test("text, summaries, calls, citations and usage are read", async () => {
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60, cache_write_tokens: 10 },
      output_tokens: 30,
      output_tokens_details: { reasoning_tokens: 20 },
      total_tokens: 130,
    };
    const completion = await reply(BUSY, { usage });
    expect(completion).toMatchObject({ id: "resp_1", model: "test-model-1", created: 1 });
    expect(completion.usage).toEqual({
      prompt_tokens: 100,
      prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 10 },
      completion_tokens: 30,
      completion_tokens_details: { reasoning_tokens: 20 },
      total_tokens: 130,
    });
    expect(completion.choices[0]).toMatchObject({ finish_reason: "tool_calls", raw_finish_reason: "completed" });
    expect(completion.choices[0]?.message).toMatchObject({
      content: "Let me look.\n\nIt rains 🌧",
      reasoning: "First 思考.\n\nSecond.\n\nThird.",
      sources: [
        { url: "https://a.example", title: "A" },
        { id: "file_1", title: "a.pdf" },
      ],
      tool_calls: [
        { id: "call_1", function: { name: "add", arguments: '{"a":1}' } },
        { id: "call_2", function: { name: "now", arguments: "{}" } },
      ],
    });
  });

  test("a refusal is not content", async () => {
    const { choices } = await reply([
      messageItem("msg_1", "", { content: [{ type: "refusal", refusal: "I cannot." }] }),
    ]);
    expect(choices[0]?.message).toEqual({ role: "assistant", content: null, refusal: "I cannot." });
  });

  test("an open model's reasoning text is read", async () => {
    const thought = {
      type: "reasoning",
      id: "rs_1",
      summary: [],
      content: [{ type: "reasoning_text", text: "Let me see." }],
    };
    expect((await reply([thought, messageItem("msg_1", "ok")])).choices[0]?.message.reasoning).toBe("Let me see.");
  });

  test("commentary is kept out of a JSON answer", async () => {
    const output = [messageItem("msg_1", "Working.", { phase: "commentary" }), messageItem("msg_2", "{}")];
    const { choices } = await reply(output, {}, { responseFormat: { type: "json_object" } });
    expect(choices[0]?.message).toMatchObject({ content: "{}", reasoning: "Working." });
  });

  test.each([
    ["max_output_tokens", "length"],
    ["content_filter", "content_filter"],
    ["reasoning_deadline_exceeded", "other"],
  ])("a response left incomplete by %s finishes with %s", async (reason, finish_reason) => {
    const { choices } = await reply([messageItem("msg_1", "Half")], {
      status: "incomplete",
      incomplete_details: { reason },
    });
    expect(choices[0]).toMatchObject({ finish_reason, raw_finish_reason: reason, message: { content: "Half" } });
  });

  test("an item that waits for an answer other than a function's is an abnormal end", async () => {
    const { choices } = await reply([{ type: "mcp_approval_request", id: "mcpr_1", name: "send" }]);
    expect(choices[0]).toMatchObject({ finish_reason: "other", raw_finish_reason: "mcp_approval_request" });
  });

  test.each([
    ["server_error", "unavailable", true],
    ["rate_limit_exceeded", "rate_limited", true],
    ["insufficient_quota", "rate_limited", false],
    ["context_length_exceeded", "context_overflow", false],
    ["invalid_prompt", "invalid_request", false],
    ["failed_to_download_image", "invalid_request", false],
  ])("a response that failed with %s is %s", async (vendorCode, code, retryable) => {
    const error = await failureOf(reply([], { status: "failed", error: { code: vendorCode, message: "The reason." } }));
    expect(error).toMatchObject({ code, retryable, context: { vendorCode } });
    expect(error.message).toContain("The reason.");
  });

  test.each<[string, Served]>([
    ["no output", { body: { object: "response" } }],
    ["null", { bodyText: "null" }],
    ["a queued response", { body: responseOf([], { status: "queued" }) }],
  ])("a body with %s is bad_response", async (_label, served) => {
    expect((await failureOf(complete(await providerFor(() => served), mode))).code).toBe("bad_response");
  });

  test("a call that the limit cut never runs", async () => {
    const cut = { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } };
    const provider = await providerFor((request) => respond(request, [callItem("1", "wipe", "")], cut));
    let runs = 0;
    const wipe = functionTool({
      name: "wipe",
      description: "Wipes.",
      parameters: { type: "object" },
      run: () => ++runs,
    });
    const agent = new FunctionCallingAgent("a", provider, [wipe]);
    await expect(agent.step("Go", mode === "stream" ? { onEvent() {} } : {})).rejects.toThrow("length limit");
    expect(runs).toBe(0);
  });
});

describe("a stream", () => {
  const events = eventsOf(responseOf(BUSY));

  test.each([
    ["every event", events],
    ["no deltas", events.filter(({ type }) => !type.endsWith(".delta"))],
    ["no finished items", events.filter(({ type }) => !type.endsWith(".done"))],
    ["only its last event", events.slice(-1)],
    [
      "an empty output in its last event",
      [...events.slice(0, -1), { type: "response.completed", response: responseOf([]) }],
    ],
  ])("with %s gives what chat gives", async (_label, given) => {
    const provider = await providerFor((request) => (request.stream ? eventStream(given) : respond(request, BUSY)));
    expect(await complete(provider, "stream")).toEqual(await complete(provider, "chat"));
  });

  const fault = { code: "rate_limit_exceeded", message: "Slow down." };
  test.each([
    ["flat", eventStream([...events.slice(0, 4), { type: "error", ...fault }])],
    ["nested", eventStream([...events.slice(0, 4), { type: "error", error: fault }])],
    ["unnamed", sse([...events.slice(0, 4), { type: "error", ...fault }])],
  ])("fails on an error event that is %s", async (_label, served) => {
    const error = await failureOf(complete(await providerFor(() => served), "stream"));
    expect(error).toMatchObject({ code: "rate_limited", message: expect.stringContaining("Slow down.") });
  });

  test("whose items all finished is still interrupted without its last event", async () => {
    const provider = await providerFor(() => eventStream(events.slice(0, -1)));
    expect((await failureOf(complete(provider, "stream"))).code).toBe("stream_interrupted");
  });
});
