// The replies here are written from the packages' types, not recorded.
import { inspect } from "node:util";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAI as createV2 } from "ai-sdk-openai-v2";
import { createOpenAI as createV3 } from "ai-sdk-openai-v3";
import { describe, expect, test } from "vitest";
import { conformanceCases, PROVIDER_INVARIANTS } from "../../src/conformance/index.js";
import type { ChatMessage, JsonSchema } from "../../src/index.js";
import { fromAiSdk } from "../../src/llm/ai-sdk/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { loopback, type Served, sse } from "../support/loopback.js";
import { openaiServer } from "../support/openai-server.js";
import { chunk, completion, DUMMY_KEY, refusal, streamOf, wireCall } from "../support/openai-wire.js";

const IMAGE = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA", detail: "low" } } as const;
const LINKED = { type: "image_url", image_url: { url: "https://example.com/photo" } } as const;
const tool = (name: string) => ({ type: "function", function: { name } }) as const;

describe.each([
  ["v2", createV2],
  ["v3", createV3],
  ["v4", createOpenAI],
] as const)("%s", (version, create) => {
  const vendorAt = (url: string) => create({ baseURL: `${url}/v1`, apiKey: DUMMY_KEY });
  const at = (url: string) => fromAiSdk(vendorAt(url).chat("test-model"), { maxRetries: 0 });
  const playing = async (...responses: Served[]) => at((await loopback(responses)).url);

  const subjects = { [version]: async () => at((await openaiServer()).url) };
  for (const { name, run } of conformanceCases(PROVIDER_INVARIANTS, subjects)) test(name, run);

  describe.each(MODES)("%s", (mode) => {
    test("settings and both kinds of providerOptions reach the wire", async () => {
      const server = await openaiServer();
      const providerOptions = { topP: 0.5, headers: { "x-team": "a" }, openai: { user: "u1" } };
      const options = { temperature: 0, maxTokens: 7, stop: "END", providerOptions };
      const reply = await complete(at(server.url), mode, HELLO, options);
      expect(reply).toMatchObject({ id: "chatcmpl-1", model: "test-model-1", usage: { total_tokens: 15 } });
      expect(reply.choices[0]?.message).toEqual({ role: "assistant", content: "ok" });
      const body = { temperature: 0, max_tokens: 7, stop: ["END"], top_p: 0.5, user: "u1" };
      expect(server.requests[0]).toMatchObject({ body, headers: { "x-team": "a" } });
    });

    test("a named tool is called, under its own name", async () => {
      const server = await openaiServer();
      const options = { tools: [tool("a"), tool("files/read")], toolChoice: tool("files/read") };
      expect((await complete(at(server.url), mode, HELLO, options)).choices[0]).toMatchObject({
        finish_reason: "tool_calls",
        message: { tool_calls: [{ function: { name: "files/read", arguments: "{}" } }] },
      });
    });

    test("another vendor's history is accepted, images and all", async () => {
      const server = await openaiServer();
      const id = "x".repeat(60);
      const calls = [wireCall(id, "web.shot", '{"broken'), wireCall("b", "b", "")];
      const history: ChatMessage[] = [
        { role: "user", content: [IMAGE, LINKED] },
        { role: "assistant", content: "Looking.", tool_calls: calls, provider_data: { gemini: { signature: "x" } } },
        { role: "tool", tool_call_id: id, content: [IMAGE] },
        { role: "tool", tool_call_id: "b", content: "No.", is_error: true },
        { role: "system", content: "Be brief." },
      ];
      await complete(at(server.url), mode, history);
      const { messages } = (await server.request(0)).body;
      expect(messages.map(({ role }) => role).join()).toBe("system,user,assistant,tool,tool,user");
      expect(messages[1]?.content).toEqual([IMAGE, LINKED]);
      expect(messages[5]?.content).toContainEqual(IMAGE);
    });

    test.each([[["a", "b"]], [["a"]]])("an output schema that requires %j is accepted", async (required) => {
      const properties = { a: { type: "string", const: "x" }, b: { type: "string" } };
      const schema: JsonSchema = { type: "object", properties, required };
      const responseFormat = { type: "json_schema", json_schema: { name: "my output", schema } } as const;
      const { choices } = await complete(at((await openaiServer()).url), mode, HELLO, { responseFormat });
      expect(JSON.parse(choices[0]?.message.content ?? "")).toMatchObject({ a: "x" });
    });

    test("any JSON object can be asked for", async () => {
      const options = { responseFormat: { type: "json_object" } } as const;
      const { choices } = await complete(at((await openaiServer()).url), mode, HELLO, options);
      expect(choices[0]?.message.content).toBe("{}");
    });

    test("usage breaks out cached and reasoning tokens", async () => {
      const usage = {
        prompt_tokens: 100,
        completion_tokens: 30,
        total_tokens: 130,
        prompt_tokens_details: { cached_tokens: 90 },
        completion_tokens_details: { reasoning_tokens: 20 },
      };
      const whole = completion({ content: "Cut" }, "length", { usage });
      const provider = await playing(mode === "chat" ? whole : sse([chunk({ content: "Cut" }, "length", { usage })]));
      const reply = await complete(provider, mode);
      expect(reply.usage).toEqual(usage);
      expect(reply.choices[0]).toMatchObject({ finish_reason: "length", raw_finish_reason: "length" });
    });

    const page = { headers: { "content-type": "text/html" }, bodyText: "<html><title>Log in</title></html>" };
    test.each([
      ["auth", false, refusal(401, `Incorrect API key provided: ${DUMMY_KEY}`)],
      ["not_found", false, refusal(404, "No such model")],
      ["rate_limited", true, refusal(429, "Slow down")],
      ["rate_limited", false, refusal(429, "Pay", { code: "insufficient_quota" })],
      ["context_overflow", false, refusal(400, "Long", { code: "context_length_exceeded" })],
      ["invalid_request", false, refusal(400, "Bad field")],
      ["unavailable", true, { ...page, status: 502 }],
      ["unavailable", true, { ending: "reset" } as const],
      ["bad_response", false, page],
    ])("%s (retryable: %s) is told as for any vendor, case %#", async (code, retryable, served) => {
      const error = await failureOf(complete(await playing(served), mode));
      expect(error).toMatchObject({ code, retryable });
      expect(inspect(error, { depth: 9 })).not.toContain(DUMMY_KEY);
    });

    test("a retry follows the server's stated delay", async () => {
      const busy = refusal(429, "Slow down", {}, { "retry-after-ms": "1" });
      expect((await failureOf(complete(await playing(busy), mode))).context).toMatchObject({ retryAfterMs: 1 });
      const provider = await playing(
        busy,
        mode === "chat" ? completion({ content: "Hi" }) : streamOf([{ content: "Hi" }]),
      );
      expect((await complete(provider, mode, HELLO, { maxRetries: 1 })).choices[0]?.message.content).toBe("Hi");
    });

    test("aborting closes the socket", async () => {
      const server = await loopback([{ ending: "hang" }]);
      const controller = new AbortController();
      const failure = failureOf(complete(at(server.url), mode, HELLO, { signal: controller.signal }));
      const { closedEarly } = await server.request(0);
      controller.abort();
      expect([(await failure).code, await closedEarly]).toEqual(["cancelled", true]);
    });
  });

  test.each([undefined, "reset"] as const)("a stream cut inside a call is interrupted (ending: %s)", async (ending) => {
    const events = [chunk({ content: "Hi" }), chunk({ tool_calls: [{ index: 0, ...wireCall("a", "a", '{"x') }] })];
    const error = await failureOf(complete(await playing(sse(events, ending)), "stream"));
    // A reset can overtake the events, and then the stream never began.
    expect(ending ? ["stream_interrupted", "unavailable"] : ["stream_interrupted"]).toContain(error.code);
    expect(error.retryable).toBe(true);
  });

  test("an error inside a stream keeps its cause", async () => {
    const events = [
      chunk({ content: "Hi" }),
      { error: { message: "Rate limit reached", code: "rate_limit_exceeded" } },
    ];
    expect((await failureOf(complete(await playing(sse(events)), "stream"))).code).toBe("rate_limited");
  });

  test("leaving a stream closes the socket", async () => {
    const server = await loopback([sse([chunk({ content: "Hi" })], "hang")]);
    for await (const _chunk of at(server.url).stream(HELLO)) break;
    expect(await (await server.request(0)).closedEarly).toBe(true);
  });

  test("on the Responses API, a search is the vendor's and encrypted reasoning goes back", async () => {
    const cited = { type: "url_citation", url: "https://example.com/a", title: "A", start_index: 0, end_index: 2 };
    const output = [
      { type: "reasoning", id: "rs_1", encrypted_content: "sealed", summary: [] },
      { type: "web_search_call", id: "ws_1", status: "completed", action: { type: "search", query: "a" } },
      {
        type: "message",
        id: "msg_1",
        role: "assistant",
        content: [{ type: "output_text", text: "Hi", annotations: [cited] }],
      },
    ];
    const body = { id: "resp_1", created_at: 1, model: "gpt-5", output, usage: { input_tokens: 1, output_tokens: 1 } };
    const server = await loopback([{ body }, { body }]);
    const vendor = vendorAt(server.url);
    const provider = fromAiSdk(vendor.responses("gpt-5"));
    const providerOptions = { tools: [vendor.tools.webSearch({})], openai: { store: false } };
    const { message, finish_reason } =
      (await provider.chat(HELLO, { providerOptions })).choices[0] ?? expect.unreachable();
    expect([finish_reason, message.tool_calls]).toEqual(["stop", undefined]);
    expect(message.sources).toEqual([{ url: "https://example.com/a", title: "A" }]);
    await provider.chat([...HELLO, JSON.parse(JSON.stringify(message)), ...HELLO], { providerOptions });
    expect(server.requests[1]?.body.tools).toMatchObject([{ type: "web_search" }]);
    expect(server.requests[1]?.body.input).toContainEqual(expect.objectContaining({ encrypted_content: "sealed" }));
  });
});
