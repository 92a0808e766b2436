import { describe, expect, test } from "vitest";
import { parseJson } from "../../src/core/index.js";
import type { AssistantMessage, ChatMessage, ChatOptions, ContentPart } from "../../src/index.js";
import { CohereEmbedder } from "../../src/llm/cohere/index.js";
import { complete, failureOf, HELLO } from "../support/calls.js";
import { cohereFaults } from "../support/cohere-rules.js";
import { blocksOf, COHERE_KEY, type CohereMessage, type CohereRequest, cohereAt } from "../support/cohere-wire.js";
import { loopback, type Served } from "../support/loopback.js";
import { type Exchange, hasRecordings, loadRecordings } from "../support/recordings.js";

interface Reply {
  readonly message: CohereMessage;
  readonly finish_reason: string;
  readonly usage: { readonly tokens: Record<string, number>; readonly cached_tokens?: number };
}

const FINISH: Record<string, string> = {
  COMPLETE: "stop",
  STOP_SEQUENCE: "stop",
  TOOL_CALL: "tool_calls",
  MAX_TOKENS: "length",
};
const CODES: Record<number, string> = { 401: "auth", 403: "auth", 404: "not_found", 429: "rate_limited" };

function codeOf({ status = 200, body }: Served): string {
  if (/too many tokens/.test(JSON.stringify(body))) return "context_overflow";
  return CODES[status] ?? (status >= 500 ? "unavailable" : "invalid_request");
}

/** Reads a response with neither the SDK nor the adapter. */
function replyIn({ body, bodyText }: Served): Reply {
  if (bodyText === undefined) return body as Reply;
  const events = Array.from(bodyText.matchAll(/^data: (\{.*)$/gm), ([, json]) => JSON.parse(json ?? ""));
  const of = (type: string, index?: number) =>
    events.filter((each) => each.type === type && (index ?? each.index) === each.index).map((e) => e.delta.message);
  const message = {
    content: of("content-delta").map(({ content }) => content),
    tool_plan: of("tool-plan-delta").reduce((plan, piece) => plan + piece.tool_plan, ""),
    tool_calls: of("tool-call-start").map(({ tool_calls: call }, index) => {
      const pieces = of("tool-call-delta", index).map((piece) => piece.tool_calls.function.arguments);
      return { ...call, function: { ...call.function, arguments: call.function.arguments + pieces.join("") } };
    }),
    citations: of("citation-start").map(({ citations }) => citations),
  };
  return { message, ...events.at(-1).delta };
}

const joined = (message: CohereMessage, field: "text" | "thinking") =>
  blocksOf(message).reduce((text, block) => text + (block[field] ?? ""), "");

/** A tool's result may be a document, which we send as its JSON. */
const textIn = (message: CohereMessage) =>
  blocksOf(message).reduce((text, { text: own, document }) => text + (own ?? JSON.stringify(document) ?? ""), "");

const callsOf = ({ tool_calls: calls = [] }: Pick<CohereMessage, "tool_calls">) =>
  calls.map(({ id, function: call }) => [id, call.name, parseJson(call.arguments ?? "") ?? {}]);

const meaningOf = (message: CohereMessage) => ({
  role: message.role,
  text: textIn(message),
  images: blocksOf(message).flatMap((block) => block.image_url ?? []),
  calls: callsOf(message),
  answers: message.tool_call_id,
});

/** The recorded request in our terms. Its last assistant messages are `replies`, as the adapter gave them. */
function askedIn(request: CohereRequest | null, replies: readonly AssistantMessage[]): [ChatMessage[], ChatOptions] {
  if (!request) return [[...HELLO], {}];
  const { model: _model, stream: _stream, messages, tools, tool_choice: choice, ...rest } = request;
  const { response_format: format, ...providerOptions } = rest;
  const assistants = messages.filter(({ role }) => role === "assistant");
  const history = messages.map((message) => {
    const { role, content, tool_calls, tool_call_id } = message;
    if (role === "user") return { role, content: content as string | ContentPart[] };
    const own = role === "assistant" && replies[assistants.indexOf(message) - assistants.length + replies.length];
    return own || { role, content: textIn(message), tool_calls, tool_call_id };
  });
  const schema = format?.json_schema;
  const options = {
    tools,
    toolChoice: choice?.toLowerCase(),
    responseFormat: schema ? { type: "json_schema", json_schema: { name: "output", schema } } : format,
    providerOptions,
  };
  return [history as ChatMessage[], options as ChatOptions];
}

function expectCarried(sent: CohereRequest, { messages, ...recorded }: CohereRequest): void {
  expect([...cohereFaults(sent)]).toEqual([]);
  expect(sent).toMatchObject(recorded);
  expect(sent.messages.map(meaningOf)).toEqual(messages.map(meaningOf));
  for (const [index, { tool_plan: plan }] of messages.entries()) {
    if (plan) expect(sent.messages[index]?.tool_plan).toBe(plan);
  }
}

async function replayChat(exchanges: readonly Exchange<CohereRequest>[], seed: number): Promise<void> {
  const server = await loopback<CohereRequest>(
    exchanges.map(({ response }) => response),
    { seed },
  );
  const replies: AssistantMessage[] = [];
  for (const [index, { request, response }] of exchanges.entries()) {
    const provider = cohereAt(server.url, { model: request.body?.model ?? "command-test" });
    const streamed = request.body?.stream ?? response.bodyText !== undefined;
    const answer = complete(provider, streamed ? "stream" : "chat", ...askedIn(request.body, replies));
    if (response.status >= 400) expect((await failureOf(answer)).code).toBe(codeOf(response));
    else {
      const { message: expected, finish_reason: raw, usage } = replyIn(response);
      const { choices, usage: counted } = await answer;
      const { message, ...finish } = choices[0] ?? expect.unreachable();
      expect(message.content ?? "").toBe(joined(expected, "text"));
      expect(message.reasoning ?? "").toBe((expected.tool_plan ?? "") + joined(expected, "thinking"));
      expect(callsOf(message)).toEqual(callsOf(expected));
      for (const call of message.tool_calls ?? []) expect(call.function.arguments).toMatch(/^\s*\{/);
      const citations = (expected.citations ?? []) as { text: string; sources: { id: string }[] }[];
      const cited = citations.flatMap(({ text, sources }) => sources.map(({ id }) => `${id} ${text}`));
      expect(message.sources?.map(({ id, text }) => `${id} ${text}`) ?? []).toEqual([...new Set(cited)]);
      expect(finish).toMatchObject({ finish_reason: FINISH[raw], raw_finish_reason: raw });
      const { input_tokens: input = 0, output_tokens: output = 0, reasoning_tokens } = usage.tokens;
      expect(counted).toEqual({
        prompt_tokens: input,
        completion_tokens: output,
        total_tokens: input + output,
        prompt_tokens_details: usage.cached_tokens ? { cached_tokens: usage.cached_tokens } : undefined,
        completion_tokens_details: reasoning_tokens ? { reasoning_tokens } : undefined,
      });
      replies.push(JSON.parse(JSON.stringify(message)));
    }
    if (request.body) expectCarried((await server.request(index)).body, request.body);
  }
}

async function replayEmbed({ request, response }: Exchange<CohereRequest>, seed: number): Promise<void> {
  const server = await loopback([response], { seed });
  const { model, texts, input_type, output_dimension } = request.body ?? expect.unreachable();
  const dimensions = (output_dimension ?? undefined) as number | undefined;
  const embedder = new CohereEmbedder({ model, dimensions, baseUrl: server.url, apiKey: COHERE_KEY, maxRetries: 0 });
  const answer = embedder.embed(texts as string[], { purpose: input_type === "search_query" ? "query" : "document" });
  if (response.status >= 400) expect((await failureOf(answer)).code).toBe(codeOf(response));
  else expect({ float: await answer }).toEqual((response.body as { embeddings: unknown }).embeddings);
  const body = { model, texts, input_type, output_dimension: dimensions, embedding_types: ["float"] };
  expect(server.requests.map((each) => [each.path, each.body])).toEqual([[request.path, body]]);
}

describe.skipIf(!hasRecordings)("recorded Cohere traffic", () => {
  const recordings = loadRecordings<CohereRequest>("cohere");
  test("is there", () => expect(recordings).not.toHaveLength(0));

  for (const { name, exchanges } of recordings) {
    test.each([1, 2, 3])(`${name}, split by seed %i`, async (seed) => {
      if (!exchanges[0]?.request.path.endsWith("/embed")) return replayChat(exchanges, seed);
      for (const exchange of exchanges) await replayEmbed(exchange, seed);
    });
  }
});
