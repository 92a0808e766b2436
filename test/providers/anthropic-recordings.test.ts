import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage, ChatOptions, ContentPart } from "../../src/index.js";
import { served, text, type WireBlock, type WireReply, type WireRequest } from "../support/anthropic-wire.js";
import { complete, failureOf, HELLO } from "../support/calls.js";
import type { Served } from "../support/loopback.js";
import { hasRecordings, loadRecordings } from "../support/recordings.js";

const ERRORS: Record<number, string> = { 401: "auth", 404: "not_found", 429: "rate_limited", 529: "unavailable" };
const FINISHES: Record<string, string> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "tool_calls",
  max_tokens: "length",
  refusal: "content_filter",
};

const listed = (content: unknown) => (typeof content === "string" ? [text(content)] : (content ?? [])) as WireBlock[];

/** What a response says, by plain concatenation. It shares no code with the adapter, so it can judge it. */
function plainReading({ body, bodyText }: Served) {
  const events = bodyText?.match(/^data: .*$/gm)?.map((line) => JSON.parse(line.slice("data: ".length))) ?? [];
  const end = events.find(({ type }) => type === "message_delta");
  const reply: WireReply = body ?? {
    ...events[0].message,
    ...end.delta,
    usage: { ...events[0].message.usage, ...end.usage },
  };
  const added = (index: number, field: string) =>
    events.map((event) => (event.index === index && event.delta?.[field]) || "").join("");
  const blocks: readonly WireBlock[] = body ? reply.content : events.flatMap((event) => event.content_block ?? []);
  const whole = (field: string) => blocks.map((block, at) => `${block[field] ?? ""}${added(at, field)}`);
  const calls = blocks.flatMap(({ type, id, name, input }, at) =>
    type === "tool_use" ? [{ id, name, arguments: added(at, "partial_json") || JSON.stringify(input) }] : [],
  );
  const sealed = [...whole("signature"), ...whole("data")].filter(Boolean);
  return { reply, text: whole("text").join(""), reasoning: whole("thinking").join(""), calls, sealed };
}

function partsOf(content: unknown): ContentPart[] {
  return listed(content).flatMap(({ type, text: words = "", source }): ContentPart[] => {
    if (type !== "image") return type === "text" ? [{ type, text: words }] : [];
    const { url, media_type, data } = source as Record<string, string>;
    return [{ type: "image_url", image_url: { url: url ?? `data:${media_type};base64,${data}` } }];
  });
}

/** The call that asks for what a recorded request did, with the adapter's own earlier answers in its history. */
function callFor(request: WireRequest, answers: readonly AssistantMessage[]) {
  const { model: _model, stream: _stream, messages: turns, system, tools, tool_choice, max_tokens, ...rest } = request;
  const { output_config: output, ...providerOptions } = rest;
  const own = [...answers];
  const history = turns.flatMap(({ role, content }): ChatMessage[] => {
    if (role === "assistant") return [own.shift() ?? { role, content: listed(content)[0]?.text ?? null }];
    const results = listed(content).filter(({ type }) => type === "tool_result");
    if (results.length === 0) return [{ role: "user", content: partsOf(content) }];
    return results.map((result) => ({
      role: "tool",
      tool_call_id: String(result.tool_use_id),
      content: partsOf(result.content),
      is_error: result.is_error === true,
    }));
  });
  const prompts = listed(system).map((block): ChatMessage => ({ role: "system", content: String(block.text) }));
  const options: ChatOptions = {
    maxTokens: max_tokens,
    tools: tools?.map(({ input_schema, ...tool }) => ({
      type: "function",
      function: { ...tool, parameters: input_schema },
    })),
    responseFormat: output?.format && { type: "json_schema", json_schema: { name: "o", schema: output.format.schema } },
    providerOptions: { ...providerOptions, tool_choice },
  };
  return { messages: [...prompts, ...history], options };
}

/** A request without what clients are free to write differently: defaults, and a string for one block of text. */
function gist(request: unknown): unknown {
  return JSON.parse(JSON.stringify(request), (key, value) => {
    if (["stream", "is_error", "description"].includes(key) && !value) return undefined;
    if (key === "caller" && value.type === "direct") return undefined;
    return key === "content" || key === "system" ? listed(value) : value;
  });
}

describe.skipIf(!hasRecordings)("recorded traffic", () => {
  test.for(loadRecordings<WireRequest>("anthropic"))("$name", async ({ exchanges }) => {
    const answers: AssistantMessage[] = [];
    for (const { request, response } of exchanges) {
      const { provider, requests } = await served([response], { model: request.body?.model });
      const { messages, options } = request.body ? callFor(request.body, answers) : { messages: HELLO, options: {} };
      const call = complete(provider, response.bodyText || request.body?.stream ? "stream" : "chat", messages, options);

      if (response.status !== 200) {
        const { message } = (response.body as { error: { message: string } }).error;
        const code = ERRORS[response.status] ?? (/too long/.test(message) ? "context_overflow" : "invalid_request");
        const retryable = response.status >= 429;
        expect(await failureOf(call)).toMatchObject({ code, retryable, message: expect.stringContaining(message) });
      } else {
        const { choices, usage, id, model } = await call;
        const { reply, sealed, ...said } = plainReading(response);
        const message = choices[0]?.message as AssistantMessage;
        expect({
          text: message.content ?? "",
          reasoning: message.reasoning ?? "",
          calls: message.tool_calls?.map((each) => ({ id: each.id, ...each.function })) ?? [],
        }).toEqual(said);
        const raw = String(reply.stop_reason);
        expect(choices[0]).toMatchObject({ finish_reason: FINISHES[raw], raw_finish_reason: raw });
        expect({ id, model }).toEqual({ id: reply.id, model: reply.model });
        for (const seal of sealed) expect(JSON.stringify(message.provider_data)).toContain(seal);

        const count = (name: string) => Number(reply.usage?.[`${name}_tokens`] ?? 0);
        const [read, written] = [count("cache_read_input"), count("cache_creation_input")];
        const prompt_tokens = count("input") + read + written;
        const completion_tokens = count("output");
        expect(usage).toMatchObject({
          prompt_tokens,
          completion_tokens,
          total_tokens: prompt_tokens + completion_tokens,
        });
        const { cached_tokens = 0, cache_write_tokens = 0 } = usage?.prompt_tokens_details ?? {};
        expect([cached_tokens, cache_write_tokens]).toEqual([read, written]);
        answers.push(JSON.parse(JSON.stringify(message)));
      }
      if (request.body) expect(gist(requests[0]?.body)).toEqual(gist(request.body));
    }
  });
});
