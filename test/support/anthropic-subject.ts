import { AnthropicProvider } from "../../src/llm/anthropic/index.js";
import { sampleValue } from "../../src/llm/index.js";
import { faultsIn, signatureOf } from "./anthropic-rules.js";
import { DUMMY_KEY, refusal, respond, text, type WireBlock, type WireRequest } from "./anthropic-wire.js";
import { type Loopback, loopback } from "./loopback.js";
import type { ModelTurn, VendorSubject } from "./vendor-subject.js";

export const anthropicSubject: VendorSubject = {
  name: "anthropic",
  secret: DUMMY_KEY,
  at: (url, options) => new AnthropicProvider({ baseUrl: url, apiKey: DUMMY_KEY, ...options }),
  serve: anthropicServer,
};

/** A loopback server that takes `DUMMY_KEY`, as either major of the SDK sends it, and refuses what Anthropic refuses. */
export function anthropicServer(turns: readonly ModelTurn[] = []): Promise<Loopback<WireRequest>> {
  /** The thinking that led to each call, which must come back with it. */
  const signed = new Map<unknown, unknown>();
  let played = 0;
  return loopback<WireRequest>(({ path, headers, body }) => {
    if (path !== "/v1/messages") return refusal(404, "not_found_error", "Not found");
    if (headers["x-api-key"] !== DUMMY_KEY && headers.authorization !== `Bearer ${DUMMY_KEY}`) {
      return refusal(401, "authentication_error", "invalid x-api-key");
    }
    const [fault] = faultsIn(body);
    if (fault) return refusal(400, "invalid_request_error", fault);
    const stripped = body.messages.some(({ content }) =>
      content.some(({ id }) => signed.has(id) && !content.some(({ signature }) => signature === signed.get(id))),
    );
    if (stripped) return refusal(400, "invalid_request_error", "`thinking` blocks cannot be modified");

    const content = blocksOf(turns[played++] ?? obedient(body), body);
    for (const { id } of content) if (id && content[0]?.signature) signed.set(id, content[0].signature);
    return respond(body, { content });
  });
}

function obedient({ tools = [], tool_choice: choice, output_config: output, system }: WireRequest): ModelTurn {
  const tool = tools.findIndex(({ name }) => choice?.type === "any" || name === choice?.name);
  if (tool >= 0) return { calls: [{ tool, arguments: sampleValue(tools[tool]?.input_schema ?? {}) as object }] };
  if (output?.format) return { content: JSON.stringify(sampleValue(output.format.schema)) };
  return { content: system?.at(-1)?.text?.includes("one JSON object") ? "{}" : "ok" };
}

function blocksOf({ reasoning, content, calls = [] }: ModelTurn, { messages, tools }: WireRequest): WireBlock[] {
  return [
    ...(reasoning === undefined ? [] : [{ type: "thinking", thinking: reasoning, signature: signatureOf(reasoning) }]),
    ...(content ? [text(content)] : []),
    ...calls.map((call, index) => ({
      type: "tool_use",
      id: `toolu_01${`${messages.length}n${index}`.padStart(22, "A")}`,
      name: tools?.[call.tool]?.name,
      input: call.arguments,
      caller: { type: "direct" },
    })),
  ];
}
