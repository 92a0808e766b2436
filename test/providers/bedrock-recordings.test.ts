import { describe, expect, test } from "vitest";
import type { AssistantMessage, ChatMessage, ChatOptions, ContentPart } from "../../src/index.js";
import { BedrockEmbedder } from "../../src/llm/bedrock/index.js";
import { CREDENTIALS, served, type WireBlock, type WireRequest, type WireTurn } from "../support/bedrock-wire.js";
import { complete, failureOf } from "../support/calls.js";
import { type Exchange, hasRecordings, loadRecordings } from "../support/recordings.js";

const FINISH: Record<string, string> = {
  end_turn: "stop",
  stop_sequence: "stop",
  tool_use: "tool_calls",
  max_tokens: "length",
  guardrail_intervened: "content_filter",
  content_filtered: "content_filter",
};

function errorCode(name: string, status: number): string {
  if (/context/.test(name)) return "context_overflow";
  if (/model/.test(name)) return "not_found";
  return { 400: "invalid_request", 403: "auth", 429: "rate_limited" }[status] ?? "unavailable";
}

/** What a response holds, read without the SDK or the adapter. */
function contentsOf({ body, bodyBase64 = "" }: Exchange<WireRequest>["response"]) {
  const bytes = Buffer.from(bodyBase64, "base64");
  const events = body ? [JSON.parse(JSON.stringify(body))] : [];
  for (let at = 0; at < bytes.length; at += bytes.readUInt32BE(at)) {
    const payload = bytes.subarray(at + 12 + bytes.readUInt32BE(at + 4), at + bytes.readUInt32BE(at) - 4);
    events.push(JSON.parse(payload.toString()));
  }
  const found = { text: "", reasoning: "", signed: [] as string[], calls: [] as [string, string, string][] };
  const parts = events.flatMap((event) => event.output?.message.content ?? event.start ?? event.delta ?? []);
  for (const { text = "", toolUse, reasoningContent } of parts) {
    const thought = reasoningContent?.reasoningText ?? reasoningContent ?? {};
    found.text += text;
    found.reasoning += thought.text ?? "";
    found.signed.push(...[thought.signature, thought.redactedContent].filter(Boolean));
    if (toolUse?.name) found.calls.push([toolUse.toolUseId, toolUse.name, JSON.stringify(toolUse.input) ?? ""]);
    else if (toolUse) (found.calls.at(-1) as string[])[2] += toolUse.input;
  }
  const { stopReason, usage } = Object.assign({}, ...events);
  return { ...found, stopReason, usage };
}

function partsOf(blocks: readonly WireBlock[]): ContentPart[] {
  return blocks.flatMap(({ text, json, image }): ContentPart[] => {
    if (image)
      return [{ type: "image_url", image_url: { url: `data:image/${image.format};base64,${image.source.bytes}` } }];
    const said = text ?? JSON.stringify(json);
    return said?.trim() ? [{ type: "text", text: said }] : [];
  });
}

/** The recorded history, with our own earlier replies in the places of the model's. */
function historyOf({ system = [], messages }: WireRequest, replies: readonly AssistantMessage[]): ChatMessage[] {
  const waiting = [...replies];
  const turns = messages.flatMap(({ role, content }): ChatMessage[] => {
    if (role === "assistant") return [waiting.shift() ?? { role, content: content[0]?.text ?? null }];
    const results = content.flatMap(({ toolResult: result }): ChatMessage[] =>
      result ? [{ role: "tool", tool_call_id: result.toolUseId, content: partsOf(result.content) }] : [],
    );
    return partsOf(content).length > 0 ? [...results, { role: "user", content: partsOf(content) }] : results;
  });
  return [...system.flatMap(({ text }) => (text ? [{ role: "system", content: text } as const] : [])), ...turns];
}

function optionsOf({
  messages: _messages,
  system: _system,
  toolConfig,
  outputConfig,
  ...rest
}: WireRequest): ChatOptions {
  const output = outputConfig?.textFormat?.structure.jsonSchema;
  return {
    tools: specsOf(toolConfig).map(({ inputSchema, ...tool }) => ({
      type: "function",
      function: { ...tool, parameters: inputSchema.json },
    })),
    responseFormat: output && { type: "json_schema", json_schema: { ...output, schema: JSON.parse(output.schema) } },
    providerOptions: rest,
  };
}

const specsOf = (config: WireRequest["toolConfig"]) => config?.tools.flatMap((tool) => tool.toolSpec ?? []) ?? [];

/** The blocks of a history with their roles, less documents, cache points and what clients are free to vary. */
function meaningOf(turns: readonly WireTurn[]): unknown[] {
  return turns.flatMap(({ role, content }) =>
    content.flatMap((block): unknown[] => {
      const { toolResult: result, toolUse, reasoningContent } = block;
      if (result) return [[role, result.toolUseId, partsOf(result.content)]];
      if (toolUse) return [[role, toolUse.toolUseId, toolUse.name, toolUse.input]];
      return reasoningContent ? [[role, reasoningContent]] : partsOf([block]).map((part) => [role, part]);
    }),
  );
}

describe.skipIf(!hasRecordings)("recorded Bedrock traffic", () => {
  test.each(loadRecordings<WireRequest>("bedrock"))("$name", async ({ name, exchanges }) => {
    const model = decodeURIComponent(exchanges[0]?.request.path.split("/")[2] ?? "");
    const promptCaching = JSON.stringify(exchanges[0]?.request.body).includes('"cachePoint"');
    const { provider, requests, url } = await served(
      exchanges.map((exchange) => exchange.response),
      { model, promptCaching },
    );
    const replies: AssistantMessage[] = [];
    for (const [index, { request, response }] of exchanges.entries()) {
      const recorded = request.body ?? { messages: [{ role: "user", content: [{ text: "Hello" }] }] };
      if (request.path.endsWith("/invoke")) {
        const { inputText } = recorded as unknown as { inputText: string };
        const vectors = await new BedrockEmbedder({ model, baseUrl: url, credentials: CREDENTIALS }).embed([inputText]);
        expect(vectors).toEqual([(response.body as { embedding: number[] }).embedding]);
        expect(requests[index]?.body).toEqual({ inputText });
        continue;
      }
      const mode = request.path.endsWith("-stream") ? "stream" : "chat";
      const call = complete(provider, mode, historyOf(recorded, replies), optionsOf(recorded));
      if (response.status !== 200) {
        const { status } = response;
        expect(await failureOf(call)).toMatchObject({ code: errorCode(name, status), context: { status } });
        continue;
      }

      const { choices, usage } = await call;
      const message = choices[0]?.message as AssistantMessage;
      const expected = contentsOf(response);
      expect(choices[0]).toMatchObject({
        finish_reason: FINISH[expected.stopReason],
        raw_finish_reason: expected.stopReason,
      });
      expect([message.content ?? "", message.reasoning ?? ""]).toEqual([expected.text, expected.reasoning]);
      expect((message.tool_calls ?? []).map(({ id, function: f }) => [id, f.name, JSON.parse(f.arguments)])).toEqual(
        expected.calls.map(([id, tool, input]) => [id, tool, JSON.parse(input || "{}")]),
      );
      const carried = JSON.stringify(message.provider_data ?? {}).match(/(?<="(?:signature|base64)":")[^"]+/g);
      expect(carried ?? []).toEqual(expected.signed);
      const { totalTokens, outputTokens, cacheReadInputTokens = 0, cacheWriteInputTokens = 0 } = expected.usage;
      expect(usage).toMatchObject({ prompt_tokens: totalTokens - outputTokens, completion_tokens: outputTokens });
      expect(usage?.prompt_tokens_details?.cached_tokens ?? 0).toBe(cacheReadInputTokens);
      expect(usage?.prompt_tokens_details?.cache_write_tokens ?? 0).toBe(cacheWriteInputTokens);

      const sent = requests[index]?.body as WireRequest;
      expect(decodeURIComponent(requests[index]?.path ?? "")).toBe(decodeURIComponent(request.path));
      expect(meaningOf(sent.messages)).toEqual(meaningOf(recorded.messages));
      expect(sent.system ?? []).toEqual(recorded.system ?? []);
      expect(specsOf(sent.toolConfig)).toMatchObject(
        specsOf(recorded.toolConfig).map(({ inputSchema: _schema, ...tool }) => tool),
      );
      expect(sent.inferenceConfig ?? {}).toEqual(recorded.inferenceConfig ?? {});
      expect(sent.additionalModelRequestFields).toEqual(recorded.additionalModelRequestFields);
      const schemaOf = ({ outputConfig }: WireRequest) =>
        JSON.parse(outputConfig?.textFormat?.structure.jsonSchema.schema ?? "null");
      expect(schemaOf(sent)).toEqual(schemaOf(recorded));
      replies.push(JSON.parse(JSON.stringify(message)));
    }
    expect(requests).toHaveLength(exchanges.length);
  });
});
