import { type Loopback, loopback } from "./loopback.js";
import { responsesFaults } from "./openai-responses-rules.js";
import { type Item, type ResponsesRequest, respond } from "./openai-responses-wire.js";
import { DUMMY_KEY, refusal } from "./openai-wire.js";

/**
 * A loopback server at `<url>/v1` that takes `DUMMY_KEY` and refuses what the Responses API refuses. `answer` plays
 * the model, and is told how many requests were accepted before.
 */
export function responsesServer(
  answer: (request: ResponsesRequest, turn: number) => readonly Item[],
): Promise<Loopback<ResponsesRequest>> {
  const reasonedBy = new Map<unknown, string>();
  let turn = 0;
  return loopback<ResponsesRequest>(({ path, headers, body }) => {
    if (path !== "/v1/responses") return refusal(404, `Invalid URL (POST ${path})`);
    if (headers.authorization !== `Bearer ${DUMMY_KEY}`) return refusal(401, "Incorrect API key provided.");
    const [fault] = responsesFaults(body, reasonedBy);
    if (fault) return refusal(400, fault);
    const output = answer(body, turn++);
    for (const [index, item] of output.entries()) {
      const before = output[index - 1];
      if (before?.type !== "reasoning" || !before.id) continue;
      for (const key of [item.id, item.call_id]) if (key) reasonedBy.set(key, before.id);
    }
    const sealed = body.include?.includes("reasoning.encrypted_content");
    return respond(body, sealed ? output : output.map((item) => ({ ...item, encrypted_content: undefined })));
  });
}
