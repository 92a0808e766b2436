import { describe, expect, test } from "vitest";
import { type ChatMessage, type ContentPart, FunctionCallingAgent, functionTool, toolResult } from "../../src/index.js";
import { complete, failureOf, HELLO } from "../support/calls.js";
import { loopback } from "../support/loopback.js";
import { providerAt, type WireRequest } from "../support/openai-wire.js";
import { type Exchange, hasRecordings, loadRecordings, type Recording } from "../support/recordings.js";
import { callFor, gist, plainReading, textIn } from "./openai-recorded.js";

const recordings = loadRecordings<WireRequest>("openai", "openai-compatible").filter(({ exchanges }) =>
  exchanges[0]?.request.path.includes("/chat/completions"),
);

/** The code and `retryable` of the first exchange of each recording that fails. */
const FAILURES: Record<string, [string, boolean] | undefined> = {
  "openai/error-400-max-tokens-param": ["invalid_request", false],
  "openai/error-400-unsupported-param": ["invalid_request", false],
  "openai/error-401": ["auth", false],
  "openai/error-404": ["not_found", false],
  "openai/error-429-request-too-large": ["rate_limited", false],
  "openai-compatible/azure-error-429": ["rate_limited", true],
  "openai-compatible/deepseek-error-context": ["context_overflow", false],
  "openai-compatible/groq-error-in-stream": ["bad_response", true],
  "openai-compatible/groq-tool-use-failed": ["bad_response", true],
  "openai-compatible/mistral-error-401": ["auth", false],
  "openai-compatible/mistral-error-500": ["unavailable", true],
  "openai-compatible/openrouter-error-429": ["rate_limited", true],
  "openai-compatible/openrouter-error-context": ["context_overflow", false],
  "openai-compatible/openrouter-error-in-stream": ["invalid_request", false],
};

const modeOf = ({ response }: Exchange<WireRequest>) => (response.bodyText === undefined ? "chat" : "stream");

async function replay(exchange: Exchange<WireRequest>, seed: number) {
  const { body } = exchange.request;
  const server = await loopback<WireRequest>([exchange.response], { seed });
  const { messages, options } = body ? callFor(body) : { messages: HELLO, options: {} };
  const provider = providerAt(server.url, { model: body?.model ?? "recorded" });
  return { server, outcome: complete(provider, modeOf(exchange), messages, options) };
}

/** An agent whose tools give the recorded results, run on the recorded task. */
async function runAgent({ exchanges }: Recording<WireRequest>) {
  const bodies = exchanges.flatMap(({ request }) => request.body ?? []);
  const [first, last] = [bodies[0], bodies.at(-1)] as [WireRequest, WireRequest];
  const made = exchanges.flatMap(({ response }) => plainReading(response).calls);
  const images = gist(last.messages, []).flatMap((message) => message.images) as ContentPart[];
  const tools = (last.tools ?? first.tools ?? []).map(
    ({ function: { name, description = "", parameters = { type: "object" } } }) => {
      const run = (args: unknown) => {
        const call = last.messages
          .flatMap((message) => message.tool_calls ?? [])
          .find(
            ({ function: f }) => f.name === name && JSON.stringify(JSON.parse(f.arguments)) === JSON.stringify(args),
          );
        const result = last.messages.find((message) => call && message.tool_call_id === call.id);
        return toolResult({ output: textIn(result?.content), content: images });
      };
      return functionTool({ name, description, parameters, run });
    },
  );
  const server = await loopback<WireRequest>(exchanges.map((exchange) => exchange.response));
  const agent = new FunctionCallingAgent(
    "replay",
    providerAt(server.url, { model: first.model, maxRetries: 1 }),
    tools,
    {
      output: first.response_format?.json_schema?.schema,
    },
  );
  const result = await agent.step(textIn(first.messages.at(-1)?.content), {
    history: first.messages.slice(0, -1) as ChatMessage[],
    onEvent: first.stream ? () => {} : undefined,
  });
  const sent = server.requests.map((request) => request.body);
  return { result, sent, last, images, ids: made.map((call) => call.id) };
}

describe.skipIf(!hasRecordings)("recorded traffic", () => {
  test("every recording that should fail is there", () => {
    expect(recordings.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(FAILURES)));
  });

  for (const recording of recordings) {
    const { name, exchanges } = recording;

    for (const [index, exchange] of exchanges.entries()) {
      const failure = index === 0 ? FAILURES[name] : undefined;

      test.each([1, 2, 3])(`${name} ${index} is read, cut by seed %i`, async (seed) => {
        const { outcome } = await replay(exchange, seed);
        if (failure) {
          const { code, retryable, context, message } = await failureOf(outcome);
          const delay = exchange.response.headers?.["retry-after"];
          expect([code, retryable, context.retryAfterMs]).toEqual([...failure, delay && Number(delay) * 1000]);
          expect(message).not.toMatch(/no body|no reason|\*\*\*/);
          return;
        }
        const { choices, usage } = await outcome;
        const expected = plainReading(exchange.response);
        const { content, refusal = "", reasoning = "", tool_calls: calls = [] } = choices[0]?.message ?? {};
        expect([content ?? "", refusal, reasoning]).toEqual([expected.text, expected.refusal, expected.reasoning]);
        expect(calls.map(({ id, function: call }) => ({ id, ...call }))).toEqual(
          expected.calls.map((call) => ({ ...call, id: call.id || expect.stringMatching(/^\w{9}$/) })),
        );
        expect(choices[0]).toMatchObject({ finish_reason: expected.finish, raw_finish_reason: expected.finish });
        if (!expected.usage) return expect(usage).toBeUndefined();
        const { prompt_tokens, total_tokens, prompt_tokens_details: cache } = expected.usage;
        expect(usage).toMatchObject({ prompt_tokens, total_tokens, completion_tokens: total_tokens - prompt_tokens });
        expect(usage?.prompt_tokens_details?.cached_tokens ?? 0).toBe(cache?.cached_tokens ?? 0);
        expect(usage?.prompt_tokens_details?.cache_write_tokens ?? 0).toBe(cache?.cache_write_tokens ?? 0);
        const thought = expected.usage.completion_tokens_details?.reasoning_tokens;
        if (thought) expect(usage?.completion_tokens_details?.reasoning_tokens).toBe(thought);
      });

      const recorded = exchange.request.body;
      if (!recorded) continue;
      test(`${name} ${index} is asked for as it was recorded`, async () => {
        const { server, outcome } = await replay(exchange, 1);
        await Promise.allSettled([outcome]);
        const { body } = await server.request(0);
        const { messages, stream, max_tokens, max_completion_tokens, tools, ...rest } = recorded;
        const ids = messages.flatMap((message) => message.tool_call_id ?? []);
        expect(gist(body.messages, ids)).toEqual(gist(messages, ids));
        expect(body).toMatchObject(rest);
        expect(body.stream ?? false).toBe(stream ?? false);
        expect(body.max_tokens ?? body.max_completion_tokens).toBe(max_tokens ?? max_completion_tokens);
        expect(body.tools ?? []).toMatchObject(
          (tools ?? []).map(({ function: { description: _blankIsLeftOut, ...tool } }) => ({ function: tool })),
        );
      });
    }

    if (exchanges.length < 2 || !exchanges[0]?.request.body?.tools) continue;
    test(`${name} runs as an agent's tool loop`, async () => {
      const { result, sent, last, images, ids } = await runAgent(recording);
      const readings = exchanges.map(({ response }) => plainReading(response));
      expect(sent).toHaveLength(exchanges.length);
      expect(result.output).toBe(readings.at(-1)?.text);
      expect(result.usage.total_tokens).toBe(readings.reduce((sum, { usage }) => sum + (usage?.total_tokens ?? 0), 0));

      // Some recording clients added calls of their own, which no reply holds.
      const added = last.messages
        .flatMap((m) => m.tool_calls ?? [])
        .filter(({ id }) => !ids.includes(id) && !ids.includes(""));
      const theirs = last.messages.filter(
        (m) => !added.some(({ id }) => m.tool_call_id === id || m.tool_calls?.[0]?.id === id),
      );
      const ours = sent.at(-1)?.messages ?? [];
      const expected = gist(theirs, ids).map((message) => {
        if (message.role === "assistant") return { ...message, text: message.text.replace(/^<think>.*<\/think>/s, "") };
        if (images.length === 0) return message;
        return { ...message, text: expect.stringContaining(message.images.length > 0 ? "" : message.text) };
      });
      expect(gist(ours, ids)).toEqual(expected);
      for (const [at, { reasoning, reasoning_content, reasoning_details }] of theirs.entries()) {
        expect(ours[at]?.reasoning_details).toEqual(reasoning_details);
        const text = reasoning_content ?? reasoning;
        if (text) expect(ours[at]?.reasoning_content ?? ours[at]?.reasoning).toBe(text);
      }
    });
  }

  test("thinking parts go back in the next turn as they were recorded", async () => {
    const { exchanges = [] } = recordings.find(({ name }) => name.endsWith("/mistral-thinking")) ?? {};
    const recorded = exchanges[1]?.request.body?.messages ?? [];
    const server = await loopback<WireRequest>(exchanges.map((exchange) => exchange.response));
    const agent = new FunctionCallingAgent("replay", providerAt(server.url), []);
    const { messages: history } = await agent.step(textIn(recorded[0]?.content));
    await agent.step(textIn(recorded[2]?.content), { history });
    expect(server.requests[1]?.body.messages).toEqual(recorded);
  });
});
