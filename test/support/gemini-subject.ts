import { sampleValue } from "../../src/llm/index.js";
import { faultsIn, signatureFor } from "./gemini-rules.js";
import { DUMMY_KEY, functionsIn, providerAt, refusal, reply, type WirePart, type WireRequest } from "./gemini-wire.js";
import { type Loopback, loopback } from "./loopback.js";
import type { ModelTurn, VendorSubject } from "./vendor-subject.js";

export const geminiSubject: VendorSubject = {
  name: "gemini",
  secret: DUMMY_KEY,
  at: (url, options) => providerAt(url, { maxRetries: undefined, ...options }),
  serve: geminiServer,
};

/** A loopback server that takes `DUMMY_KEY`, signs its replies, and refuses what Gemini refuses. */
export function geminiServer(turns: readonly ModelTurn[] = []): Promise<Loopback<WireRequest>> {
  let signed = 0;
  let played = 0;
  return loopback<WireRequest>(({ path, headers, body }) => {
    const model = /^\/v1beta\/models\/([^:]+):(?:generateContent|streamGenerateContent\?alt=sse)$/.exec(path)?.[1];
    if (!model) return refusal(404, `${path} is not found.`, "NOT_FOUND");
    if (headers["x-goog-api-key"] !== DUMMY_KEY) return refusal(400, "API key not valid. Please pass a valid API key.");
    const [fault] = faultsIn(body, model);
    if (fault) return refusal(400, fault);

    const { reasoning, content, calls = [] } = turns[played++] ?? obedient(body);
    const sign = (part: WirePart): WirePart => ({ ...part, thoughtSignature: signatureFor(part, signed++) });
    // Gemini 3 signs the first call, or else the text. Earlier models give no ids.
    const parts: WirePart[] = [
      ...(reasoning ? [{ text: reasoning, thought: true }] : []),
      ...(content ? [reasoning && calls.length === 0 ? sign({ text: content }) : { text: content }] : []),
      ...calls.map(({ tool, arguments: args }, index) => {
        const id = /gemini-[12]/.test(model) ? undefined : `call_gemini_${played}_${index}`;
        const part = { functionCall: { name: functionsIn(body)[tool]?.name ?? "unknown", args, id } };
        return index === 0 ? sign(part) : part;
      }),
    ];
    return reply(path, path.includes(":stream") ? parts.flatMap(inPieces) : parts);
  });
}

/** Text streams in pieces, with its signature on an empty one at the end. */
function inPieces(part: WirePart): WirePart[] {
  const { text, thought, thoughtSignature } = part;
  if (!text) return [part];
  const pieces = (text.match(/.{1,4}/gsu) ?? []).map((piece) => ({ text: piece, thought }));
  return thoughtSignature ? [...pieces, { text: "", thoughtSignature }] : pieces;
}

/** Calls a tool when it is made to, fits the output schema when there is one, and otherwise says "ok". */
function obedient(request: WireRequest): ModelTurn {
  const { mode, allowedFunctionNames: allowed } = request.toolConfig?.functionCallingConfig ?? {};
  if (mode === "ANY") {
    const functions = functionsIn(request);
    const tool = functions.findIndex(({ name }) => !allowed || allowed.includes(name));
    const args = sampleValue(functions[tool]?.parametersJsonSchema ?? { type: "object" });
    return { calls: [{ tool, arguments: args as object }] };
  }
  const { responseJsonSchema: schema, responseMimeType } = request.generationConfig ?? {};
  if (schema) return { content: JSON.stringify(sampleValue(schema)) };
  return { content: responseMimeType ? "{}" : "ok" };
}
