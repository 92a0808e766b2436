import { parseJson } from "../../src/core/index.js";
import { sampleValue } from "../../src/llm/index.js";
import { cohereFaults } from "./cohere-rules.js";
import {
  blocksOf,
  COHERE_KEY,
  type CohereMessage,
  type CohereRequest,
  type CohereSchema,
  cohereAt,
  cohereCall,
  cohereReply,
} from "./cohere-wire.js";
import { type Loopback, loopback } from "./loopback.js";
import type { ModelTurn, VendorSubject } from "./vendor-subject.js";

export const cohereSubject: VendorSubject = {
  name: "cohere",
  secret: COHERE_KEY,
  at: (url, options) => cohereAt(url, { maxRetries: undefined, ...options }),
  serve: cohereServer,
};

/** Cohere signs nothing, so the server only refuses reasoning that it did not write. */
export function cohereServer(turns: readonly ModelTurn[] = []): Promise<Loopback<CohereRequest>> {
  let played = 0;
  const refusal = (status: number, message: string) => ({ status, body: { id: "error-1", message } });
  return loopback<CohereRequest>(({ path, headers, body }) => {
    if (path !== "/v2/chat") return refusal(404, "not found");
    if (headers.authorization !== `Bearer ${COHERE_KEY}`) return refusal(401, "invalid api token");
    const [fault] = cohereFaults(body);
    if (fault) return refusal(400, `invalid request: ${fault}`);
    const returned = body.messages.flatMap((each) => [each.tool_plan, ...blocksOf(each).map((b) => b.thinking)]);
    if (returned.some((text) => text !== undefined && !turns.some((turn) => turn.reasoning === text))) {
      return refusal(400, "invalid request: this model did not write that reasoning");
    }
    return cohereReply(body.stream, toMessage(turns[played++] ?? obedient(body), body));
  });
}

function toMessage({ reasoning, content, calls }: ModelTurn, { tools = [], messages }: CohereRequest): CohereMessage {
  const text = content ? [{ type: "text", text: content }] : [];
  if (!calls?.length) return { content: reasoning ? [{ type: "thinking", thinking: reasoning }, ...text] : text };
  const tool_calls = calls.map(({ tool, arguments: args }, index) => {
    const name = tools[tool]?.function.name ?? "unknown";
    return cohereCall(`${name}_${`${messages.length}x${index}`.padStart(12, "k")}`, name, JSON.stringify(args));
  });
  return { content: text, tool_plan: reasoning, tool_calls };
}

/** Calls a tool when it is made to, fits a schema that the request or the prompt has, and otherwise says "ok". */
function obedient({
  messages: [first],
  tools,
  tool_choice: choice,
  response_format: format,
}: CohereRequest): ModelTurn {
  const forced = choice === "REQUIRED" ? tools?.[0]?.function : undefined;
  if (forced) return { calls: [{ tool: 0, arguments: sampleValue(forced.parameters) as object }] };
  const system = first?.role === "system" ? String(first.content) : "";
  const schema = format?.json_schema ?? (parseJson(system.split("JSON Schema: ")[1] ?? "") as CohereSchema | undefined);
  if (schema) return { content: JSON.stringify(sampleValue(schema)) };
  return { content: format || system.includes("as JSON") ? "{}" : "ok" };
}
