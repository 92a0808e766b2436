import { randomUUID } from "node:crypto";
import { sampleValue } from "../../src/llm/index.js";
import { responsesServer } from "./openai-responses-server.js";
import { callItem, messageItem, type ResponsesRequest, reasoningItem } from "./openai-responses-wire.js";
import { obedient, openaiServer } from "./openai-server.js";
import { DUMMY_KEY, providerAt, wireCall } from "./openai-wire.js";
import type { ModelTurn, VendorSubject } from "./vendor-subject.js";

/** Unique across servers, since one history may visit several. */
const newKey = () => randomUUID().replaceAll("-", "").slice(0, 24);

/** Chat Completions on OpenAI gives no reasoning text and signs nothing, so a turn's `reasoning` is left out. */
export const openaiSubject: VendorSubject = {
  name: "openai",
  secret: DUMMY_KEY,
  at: (url, options) => providerAt(url, { maxRetries: undefined, ...options }),
  serve(turns = []) {
    let played = 0;
    return openaiServer((request) => {
      const turn = turns[played++];
      if (!turn) return obedient(request);
      const calls = turn.calls?.map(({ tool, arguments: args }) =>
        wireCall(`call_${newKey()}`, request.tools?.[tool]?.function.name ?? "", JSON.stringify(args)),
      );
      return { content: turn.content, tool_calls: calls?.length ? calls : undefined };
    });
  },
};

export const responsesSubject: VendorSubject = {
  name: "openai-responses",
  secret: DUMMY_KEY,
  at: (url, options) => providerAt(url, { api: "responses", maxRetries: undefined, ...options }),
  serve: (turns = []) =>
    responsesServer((request, played) => {
      const { reasoning, content, calls = [] } = turns[played] ?? obedientTurn(request);
      return [
        ...(reasoning === undefined ? [] : [reasoningItem(`rs_${newKey()}`, reasoning)]),
        ...(content ? [messageItem(`msg_${newKey()}`, content)] : []),
        ...calls.map(({ tool, arguments: args }) =>
          callItem(newKey(), request.tools?.[tool]?.name ?? "", JSON.stringify(args)),
        ),
      ];
    }),
};

function obedientTurn({ tools = [], tool_choice: choice, text }: ResponsesRequest): ModelTurn {
  const tool = tools.findIndex(
    ({ name }) => choice === "required" || (typeof choice === "object" && choice.name === name),
  );
  const parameters = tools[tool]?.parameters;
  if (parameters) return { calls: [{ tool, arguments: sampleValue(parameters) as object }] };
  if (text?.format?.schema) return { content: JSON.stringify(sampleValue(text.format.schema)) };
  return { content: text?.format?.type === "json_object" ? "{}" : "ok" };
}
