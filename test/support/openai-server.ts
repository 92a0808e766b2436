import { sampleValue } from "../../src/llm/index.js";
import { type Loopback, loopback, type Served, sse } from "./loopback.js";
import { faultsIn } from "./openai-rules.js";
import { chunk, completion, DUMMY_KEY, refusal, type WireCall, type WireRequest, wireCall } from "./openai-wire.js";

export interface ModelAnswer {
  readonly content?: string;
  readonly tool_calls?: readonly WireCall[];
}

const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

/**
 * A loopback server at `<url>/v1` that takes `DUMMY_KEY` and refuses what OpenAI refuses. `answer` plays the model,
 * streamed or not as the request asks.
 */
export function openaiServer(answer: (request: WireRequest) => ModelAnswer = obedient): Promise<Loopback<WireRequest>> {
  return loopback<WireRequest>(({ path, headers, body }) => {
    if (path !== "/v1/chat/completions") return refusal(404, `Invalid URL (POST ${path})`);
    if (headers.authorization !== `Bearer ${DUMMY_KEY}`) return refusal(401, "Incorrect API key provided.");
    const [fault] = faultsIn(body);
    return fault ? refusal(400, fault) : respond(body, answer(body));
  });
}

/** Calls a tool when it is made to, fits the output schema when there is one, and otherwise says "ok". */
export function obedient({ messages, tools, tool_choice: choice, response_format: format }: WireRequest): ModelAnswer {
  const named = typeof choice === "object" ? choice.function.name : undefined;
  const tool = tools?.find((each) => choice === "required" || each.function.name === named)?.function;
  if (tool) {
    const args = JSON.stringify(sampleValue(tool.parameters ?? { type: "object" }));
    return { tool_calls: [wireCall(`call_${messages.length}`, tool.name, args)] };
  }
  if (format?.json_schema) return { content: JSON.stringify(sampleValue(format.json_schema.schema)) };
  return { content: format?.type === "json_object" ? "{}" : "ok" };
}

function respond(request: WireRequest, { content, tool_calls: calls }: ModelAnswer): Served {
  const finish = calls && typeof request.tool_choice !== "object" ? "tool_calls" : "stop";
  if (!request.stream) return completion({ content: content ?? null, tool_calls: calls }, finish, { usage: USAGE });
  const pieces = (text = "") => text.match(/.{1,4}/gsu) ?? [];
  const deltas = [
    { role: "assistant", content: "" },
    ...pieces(content).map((piece) => ({ content: piece })),
    ...(calls ?? []).flatMap(({ id, function: call }, index) => [
      { tool_calls: [{ index, ...wireCall(id, call.name, "") }] },
      ...pieces(call.arguments).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const usage = request.stream_options ? [chunk({}, null, { choices: [], usage: USAGE })] : [];
  return sse([...deltas.map((delta) => chunk(delta)), chunk({}, finish), ...usage, "[DONE]"]);
}
