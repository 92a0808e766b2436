import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage, ChatOptions, ContentPart } from "../../src/index.js";
import { GeminiEmbedder } from "../../src/llm/gemini/index.js";
import { complete, failureOf } from "../support/calls.js";
import { DUMMY_KEY, functionsIn, providerAt, type WirePart, type WireRequest } from "../support/gemini-wire.js";
import { loopback, sse } from "../support/loopback.js";
import { type Exchange, hasRecordings, loadRecordings } from "../support/recordings.js";

interface Event {
  readonly candidates?: readonly { content?: { parts?: WirePart[] }; finishReason?: string }[];
  readonly usageMetadata?: Readonly<Record<string, number | undefined>>;
  readonly modelVersion?: string;
}

const FINISH: Record<string, string> = { STOP: "stop", MAX_TOKENS: "length", SAFETY: "content_filter" };
const ERRORS: readonly (readonly [RegExp, object])[] = [
  [/API key not valid/, { code: "auth", retryable: false }],
  [/maximum number of tokens/, { code: "context_overflow", retryable: false }],
  [/NOT_FOUND/, { code: "not_found", retryable: false }],
  [/RESOURCE_EXHAUSTED/, { code: "rate_limited", retryable: true }],
];

/** The recording clients mixed snake case with camel case, and both alphabets of base64. */
function normalised(body: unknown): WireRequest {
  const text = JSON.stringify(body).replace(/"(inline_data|mime_type|parameters_json_schema)":/g, (key) =>
    key.replace(/_(\w)/g, (_all, letter: string) => letter.toUpperCase()),
  );
  return JSON.parse(text, (key, value) =>
    key === "thoughtSignature" ? value.replaceAll("-", "+").replaceAll("_", "/") : value,
  );
}

function eventsOf({ body, bodyText }: Exchange<unknown>["response"]): Event[] {
  if (bodyText === undefined) return [body as Event];
  return Array.from(bodyText.matchAll(/^data: (.*)$/gm), ([, data]) => JSON.parse(data ?? ""));
}

const partsOf = (events: Event[]) => events.flatMap((event) => event.candidates?.[0]?.content?.parts ?? []);
const joined = (parts: readonly WirePart[], thought: boolean) =>
  parts.map((part) => (Boolean(part.thought) === thought ? (part.text ?? "") : "")).join("");
const signaturesIn = (parts: readonly WirePart[]) => [...new Set(parts.flatMap((part) => part.thoughtSignature ?? []))];
const contentPart = ({ text = "", inlineData: image }: WirePart): ContentPart =>
  image
    ? { type: "image_url", image_url: { url: `data:${image.mimeType};base64,${image.data}` } }
    : { type: "text", text };

/** The recorded history as messages. Its last model turns are the adapter's own `replies`. */
function historyOf({ contents, systemInstruction }: WireRequest, replies: readonly AssistantMessage[]): ChatMessage[] {
  const messages: ChatMessage[] = systemInstruction
    ? [{ role: "system", content: joined(systemInstruction.parts, false) }]
    : [];
  let turn = replies.length - contents.filter(({ role }) => role === "model").length;
  let last: AssistantMessage | undefined;
  for (const { role, parts } of contents) {
    const results = parts.flatMap((part) => part.functionResponse ?? []);
    if (role === "model") {
      const tool_calls = parts
        .flatMap((part) => part.functionCall ?? [])
        .map(({ id, name, args }, index) => ({
          id: id ?? `call${turn}${index}`,
          type: "function" as const,
          function: { name, arguments: JSON.stringify(args) },
        }));
      last = replies[turn++] ?? { role: "assistant", content: joined(parts, false), tool_calls };
      messages.push(last);
    } else if (results.length === 0) messages.push({ role: "user", content: parts.map(contentPart) });
    for (const [index, { response, parts: images = [] }] of results.entries()) {
      const content = [{ text: JSON.stringify(response) }, ...images].map(contentPart);
      messages.push({ role: "tool", tool_call_id: last?.tool_calls?.[index]?.id ?? "", content });
    }
  }
  return messages;
}

function optionsOf(request: WireRequest): ChatOptions {
  const {
    contents: _contents,
    systemInstruction: _system,
    tools: _tools,
    toolConfig,
    generationConfig,
    ...rest
  } = request;
  const {
    responseJsonSchema: schema,
    responseMimeType: _type,
    temperature,
    maxOutputTokens,
    ...more
  } = generationConfig ?? {};
  const lowered = (parameters: unknown) =>
    JSON.parse(JSON.stringify(parameters ?? {}).replace(/"type":"[A-Z]+"/g, (type) => type.toLowerCase()));
  return {
    tools: functionsIn(request).map(({ name, description, parameters, parametersJsonSchema }) => ({
      type: "function",
      function: { name, description, parameters: lowered(parametersJsonSchema ?? parameters) },
    })),
    toolChoice: toolConfig?.functionCallingConfig?.mode === "ANY" ? "required" : undefined,
    responseFormat: schema && { type: "json_schema", json_schema: { name: "output", schema } },
    temperature: temperature as number | undefined,
    maxTokens: maxOutputTokens as number | undefined,
    providerOptions: { ...rest, ...more },
  };
}

/** What two requests must share. Clients differ in the ids they invent and in how they wrap a result. */
function meaningOf(request: WireRequest, resultOf: (response: Readonly<Record<string, unknown>>) => unknown) {
  const { contents, systemInstruction, tools: _tools, toolConfig, generationConfig = {}, ...rest } = request;
  return {
    ...rest,
    generationConfig,
    system: joined(systemInstruction?.parts ?? [], false),
    tools: functionsIn(request).map(({ name, description }) => [name, description]),
    mode: toolConfig?.functionCallingConfig?.mode,
    turns: contents.map(({ role, parts }) => ({
      role,
      text: joined(parts, false),
      signatures: signaturesIn(parts),
      images: parts.flatMap((part) => part.inlineData ?? []),
      calls: parts.flatMap(({ functionCall: call }) => (call ? [[call.name, call.args]] : [])),
      results: parts.flatMap(({ functionResponse: result }) =>
        result ? [[result.name, resultOf(result.response), result.parts]] : [],
      ),
    })),
  };
}

async function replay(exchanges: readonly Exchange<unknown>[], seed: number): Promise<void> {
  const server = await loopback<WireRequest>(
    exchanges.map(({ response }) => response),
    { seed },
  );
  const replies: AssistantMessage[] = [];
  let given: WirePart[] = [];
  for (const [index, { request, response }] of exchanges.entries()) {
    const model = /models\/([^:]+):/.exec(request.path)?.[1];
    const recorded = normalised(request.body);
    const ask = (url: string, mode: "chat" | "stream") =>
      complete(providerAt(url, { model }), mode, historyOf(recorded, replies), optionsOf(recorded));
    const streamed = request.path.includes(":stream");
    const pending = ask(server.url, streamed ? "stream" : "chat");

    if (response.status >= 400) {
      const body = JSON.stringify(response.body);
      const error = await failureOf(pending);
      expect(error).toMatchObject(ERRORS.find(([text]) => text.test(body))?.[1] ?? { code: "one in ERRORS" });
      const delay = /"retryDelay":"(\d+)s"/.exec(body)?.[1];
      expect(error.context.retryAfterMs).toBe(delay && Number(delay) * 1000);
      continue;
    }

    const completion = await pending;
    const events = eventsOf(response);
    const parts = partsOf(events);
    const calls = parts.flatMap((part) => part.functionCall ?? []);
    const { candidates, usageMetadata: counts = {}, modelVersion } = events.at(-1) ?? {};
    const raw = candidates?.[0]?.finishReason ?? "";
    const [choice] = completion.choices;
    const message = choice?.message as AssistantMessage;
    expect(completion.model).toBe(modelVersion);
    expect(choice).toMatchObject({
      finish_reason: calls.length > 0 ? "tool_calls" : FINISH[raw],
      raw_finish_reason: raw,
    });
    expect(message.content).toBe(joined(parts, false) || null);
    expect(message.reasoning).toBe(joined(parts, true) || undefined);
    expect(
      message.tool_calls?.map(({ id, function: call }) => [id, call.name, JSON.parse(call.arguments)]) ?? [],
    ).toEqual(calls.map(({ id, name, args }) => [id ?? expect.stringMatching(/^\w{9}$/), name, args]));
    const {
      promptTokenCount: prompt = 0,
      totalTokenCount: total = 0,
      cachedContentTokenCount,
      thoughtsTokenCount,
    } = counts;
    expect(completion.usage).toEqual({
      prompt_tokens: prompt,
      completion_tokens: total - prompt,
      total_tokens: total,
      prompt_tokens_details: cachedContentTokenCount && { cached_tokens: cachedContentTokenCount },
      completion_tokens_details: thoughtsTokenCount && { reasoning_tokens: thoughtsTokenCount },
    });

    const sent = await server.request(index);
    expect(sent.path).toBe(request.path);
    expect(meaningOf(sent.body, ({ output }) => JSON.parse(String(output)))).toEqual(
      meaningOf(recorded, (result) => result),
    );
    const returned = sent.body.contents.findLast(({ role }) => role === "model")?.parts ?? [];
    const places = (list: readonly WirePart[]) =>
      list.flatMap((part) =>
        part.thoughtSignature ? [[part.thoughtSignature, part.functionCall?.name, part.thought]] : [],
      );
    if (index > 0) expect(places(returned)).toEqual(places(given));

    const whole = { ...events.at(-1), candidates: [{ ...candidates?.[0], content: { parts } }] };
    const twin = await loopback([streamed ? { body: whole } : sse(events)]);
    expect(await ask(twin.url, streamed ? "chat" : "stream")).toEqual(completion);

    replies.push(JSON.parse(JSON.stringify(message)));
    given = parts;
  }
}

async function replayEmbedding({ request, response }: Exchange<unknown>): Promise<void> {
  const { requests } = request.body as {
    requests: { content: { parts: WirePart[] }; outputDimensionality?: number }[];
  };
  const server = await loopback([response]);
  const model = /models\/([^:]+):/.exec(request.path)?.[1] ?? "";
  const dimensions = requests[0]?.outputDimensionality;
  const embedder = new GeminiEmbedder({ model, dimensions, baseUrl: server.url, apiKey: DUMMY_KEY });
  const vectors = await embedder.embed(requests.map(({ content }) => joined(content.parts, false)));
  expect(vectors).toEqual(
    (response.body as { embeddings: { values: number[] }[] }).embeddings.map(({ values }) => values),
  );
  expect(server.requests).toMatchObject([{ path: request.path, body: request.body }]);
}

describe.skipIf(!hasRecordings)("recorded traffic", () => {
  for (const [seed, { name, exchanges }] of loadRecordings<unknown>("gemini").entries()) {
    test(`${name}, ${exchanges.length} exchanges`, async () => {
      if (!/embedContent/i.test(exchanges[0]?.request.path ?? "")) return replay(exchanges, seed);
      for (const exchange of exchanges) await replayEmbedding(exchange);
    });
  }
});
