// The replies here are written from the package's types, not recorded.
import { createAnthropic } from "@ai-sdk/anthropic";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { AssistantMessage, ChatMessage } from "../../src/index.js";
import { fromAiSdk } from "../../src/llm/ai-sdk/index.js";
import { complete, failureOf, HELLO, MODES, type Mode } from "../support/calls.js";
import { loopback, type Served, sse } from "../support/loopback.js";

type Block = Readonly<Record<string, unknown>>;

const PAGE = { url: "https://example.com/a", title: "A" };
const BLOCKS: readonly Block[] = [
  { type: "thinking", thinking: "First.", signature: "signature-1" },
  { type: "redacted_thinking", data: "sealed" },
  { type: "text", text: "Searching." },
  { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "a" } },
  {
    type: "web_search_tool_result",
    tool_use_id: "srvtoolu_1",
    content: [{ type: "web_search_result", ...PAGE, encrypted_content: "sealed page", page_age: "1 day" }],
  },
  { type: "thinking", thinking: "", signature: "signature-2" },
  { type: "text", text: " Found it." },
  { type: "tool_use", id: "toolu_1", name: "save", input: { page: "a" } },
];
const usage = { input_tokens: 10, cache_read_input_tokens: 80, cache_creation_input_tokens: 10, output_tokens: 5 };
const ENVELOPE = { id: "msg_1", type: "message", role: "assistant", model: "claude-sonnet-4-5", usage };
const OPTIONS = {
  tools: [{ type: "function", function: { name: "save" } }],
  providerOptions: {
    tools: [{ id: "anthropic.web_search_20250305" }],
    anthropic: { thinking: { type: "enabled", budgetTokens: 1024 } },
  },
} as const;

function eventsOf(blocks: readonly Block[]): object[] {
  const inner = blocks.flatMap((block, index) => {
    const { text, thinking, signature, input } = block;
    const emptied = { ...(text ? { text: "" } : {}), ...(signature ? { thinking: "", signature: "" } : {}) };
    const deltas = [
      text && { type: "text_delta", text },
      thinking && { type: "thinking_delta", thinking },
      signature && { type: "signature_delta", signature },
      input && { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ];
    return [
      { type: "content_block_start", index, content_block: { ...block, ...emptied, ...(input ? { input: {} } : {}) } },
      ...deltas.filter(Boolean).map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  return [{ type: "message_start", message: { ...ENVELOPE, content: [] } }, ...inner];
}

function reply(mode: Mode): Served {
  const delta = { stop_reason: "tool_use" };
  if (mode === "chat") return { body: { ...ENVELOPE, content: BLOCKS, ...delta } };
  return sse([...eventsOf(BLOCKS), { type: "message_delta", delta, usage }, { type: "message_stop" }]);
}

const at = (url: string, model = "claude-sonnet-4-5") =>
  fromAiSdk(createAnthropic({ baseURL: `${url}/v1`, apiKey: "dummy-key-for-loopback" })(model), { maxRetries: 0 });

async function firstReply(mode: Mode) {
  const { choices, usage } = await complete(at((await loopback([reply(mode)])).url), mode, HELLO, OPTIONS);
  return { ...(choices[0] ?? expect.unreachable()), usage };
}

/** The blocks that `message` goes back as, after a trip through JSON. */
async function sentBack(message: AssistantMessage, model?: string) {
  const server = await loopback<{ messages: { content: Block[] }[] }>([reply("chat")]);
  const result: ChatMessage = { role: "tool", tool_call_id: "toolu_1", content: "Saved." };
  await at(server.url, model).chat([...HELLO, JSON.parse(JSON.stringify(message)), result], OPTIONS);
  return server.requests[0]?.body.messages[1]?.content;
}

afterEach(() => vi.unstubAllEnvs());

describe.each(MODES)("%s", (mode) => {
  test("only our own call is handed over, with the text, reasoning, sources and usage", async () => {
    expect(await firstReply(mode)).toMatchObject({
      finish_reason: "tool_calls",
      raw_finish_reason: "tool_use",
      message: {
        content: "Searching. Found it.",
        reasoning: "First.",
        tool_calls: [{ id: "toolu_1", function: { name: "save", arguments: '{"page":"a"}' } }],
        sources: [PAGE],
      },
      usage: { prompt_tokens: 100, prompt_tokens_details: { cached_tokens: 80, cache_write_tokens: 10 } },
    });
  });

  test("every block goes back unchanged and in order", async () => {
    expect(await sentBack((await firstReply(mode)).message)).toEqual(BLOCKS);
  });
});

test("chat and stream give the same message", async () => {
  expect((await firstReply("stream")).message).toEqual((await firstReply("chat")).message);
});

test("text that a hook has edited goes back as edited, with the signatures", async () => {
  const blocks = await sentBack({ ...(await firstReply("chat")).message, content: "[hidden]" });
  const others = BLOCKS.filter(({ type }) => type !== "text");
  expect(blocks).toEqual(others.toSpliced(-1, 0, { type: "text", text: "[hidden]" }));
});

test("another model gets only the text and the call", async () => {
  const blocks = await sentBack((await firstReply("chat")).message, "claude-haiku-4-5");
  expect(blocks).toEqual([{ type: "text", text: "Searching. Found it." }, BLOCKS.at(-1)]);
});

test.each([
  ["unavailable", [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }]],
  ["stream_interrupted", []],
])("a stream that breaks is %s", async (code, last) => {
  const server = await loopback([sse([...eventsOf(BLOCKS), ...last])]);
  expect(await failureOf(complete(at(server.url), "stream", HELLO, OPTIONS))).toMatchObject({ code, retryable: true });
});

test("a model with no key is auth, and sends nothing", async () => {
  vi.stubEnv("ANTHROPIC_API_KEY", undefined);
  vi.stubEnv("ANTHROPIC_AUTH_TOKEN", undefined);
  const server = await loopback([]);
  const error = await failureOf(fromAiSdk(createAnthropic({ baseURL: server.url })("claude-sonnet-4-5")).chat(HELLO));
  expect([error.code, server.requests.length]).toEqual(["auth", 0]);
});
