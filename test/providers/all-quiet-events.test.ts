import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { expect, onTestFinished, test, vi } from "vitest";
import { AnthropicProvider, type LlmProvider, OpenAICompatProvider } from "../../src/index.js";
import { complete } from "../support/calls.js";
import { DUMMY_KEY as apiKey } from "../support/openai-wire.js";

const TIMEOUT_MS = 1000;
const limits = { timeoutMs: TIMEOUT_MS, maxRetries: 0 };
const baseURL = "http://127.0.0.1";

/** Gives each event after most of the time limit has passed on the fake clock. */
function slowly(events: readonly object[]): typeof fetch {
  const left = [...events];
  async function pull(output: ReadableStreamDefaultController<Uint8Array>) {
    await vi.advanceTimersByTimeAsync(TIMEOUT_MS * 0.4);
    const event: { type?: string } | undefined = left.shift();
    if (!event) return output.close();
    const name = event.type ? `event: ${event.type}\n` : "";
    output.enqueue(new TextEncoder().encode(`${name}data: ${JSON.stringify(event)}\n\n`));
  }
  const headers = { "content-type": "text/event-stream" };
  return async () => new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), { headers });
}

const many = (event: object): object[] => Array(10).fill(event);
const openai = (api: "chat" | "responses", events: object[]) =>
  new OpenAICompatProvider({
    model: "m",
    api,
    client: new OpenAI({ baseURL, apiKey, fetch: slowly(events) }),
    ...limits,
  });
const anthropic = (events: object[]) =>
  new AnthropicProvider({ client: new Anthropic({ baseURL, apiKey, fetch: slowly(events) }), ...limits });

test.each<[string, LlmProvider]>([
  [
    "openai",
    openai("chat", [...many({ choices: [{ delta: {} }] }), { choices: [{ delta: {}, finish_reason: "stop" }] }]),
  ],
  [
    "responses",
    openai("responses", [
      ...many({ type: "response.web_search_call.searching" }),
      { type: "response.completed", response: { output: [] } },
    ]),
  ],
  [
    "anthropic",
    anthropic([
      { type: "message_start", message: { id: "m", content: [] } },
      {
        type: "content_block_start",
        index: 0,
        content_block: { type: "server_tool_use", id: "s", name: "web_search" },
      },
      ...many({ type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: " " } }),
      { type: "message_delta", delta: { stop_reason: "end_turn" } },
    ]),
  ],
])("events that give no chunk keep a stream from %s within timeoutMs", async (_label, provider) => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  expect((await complete(provider, "stream")).choices[0]?.finish_reason).toBe("stop");
});
