import {
  type AskRequest,
  type Decision,
  isObject,
  type JsonValue,
  PENDING_KINDS,
  type Pending,
  SpineError,
  toText,
} from "../../core/index.js";
import { dataIn, textIn } from "./parts.js";
import type { A2AMessage, A2APart } from "./seam.js";

// A pause crosses A2A as "input required". Any peer can read its text and answer in text. Between two spineagent
// ends, data parts also carry `{ pending }` one way and `{ decisions }` the other, so that each item keeps its kind.

export function pauseMessage(pending: readonly Pending[]): A2AMessage {
  const lines = pending.map(({ kind, tool, input }) => {
    const shown = toText(input, "A pending input");
    if (kind === "question") return shown;
    return kind === "approval"
      ? `Approve ${tool ?? "this"}: ${shown}? (yes or no)`
      : `Run ${tool ?? "this"} again: ${shown}? (yes or no)`;
  });
  // The path shows how the agent is built, which is not the caller's business.
  const items = pending.map(({ path: _path, ...item }) => item);
  return { role: "agent", parts: [{ text: lines.join("\n") }, { data: { pending: items } as JsonValue }] };
}

/** The decisions in a caller's reply. Plain text answers the first pending item. What cannot be carried is refused. */
export function readDecisions(parts: readonly A2APart[], [first]: readonly Pending[]): Record<string, Decision> {
  const decisions = parts.map(({ data }) => (isObject(data) ? data.decisions : undefined)).find(isObject);
  if (decisions) {
    if (parts.length > 1) throw unfit("Send { decisions } as the only part of its message.");
    if (Object.keys(decisions).length === 0) throw unfit("decisions is empty. Decide at least one pending item.");
    return decisions as Record<string, Decision>;
  }
  if (parts.some(({ text, data }) => text === undefined && data === undefined)) {
    throw unfit("A reply takes text and data, and no files.");
  }
  if (!first) return {};
  const text = parts.map((part) => textIn([part])).join("\n");
  if (first.kind === "question") return { [first.id]: { answer: text } };
  const word = text.trim().toLowerCase();
  if (word === "no") return { [first.id]: { approved: false } };
  if (word === "yes") return { [first.id]: first.kind === "approval" ? { approved: true } : { retry: true } };
  throw unfit('This task waits for an approval. Answer "yes" or "no".');
}

const unfit = (message: string) => new SpineError("invalid_decision", message);

export interface RemoteRequest {
  /** The peer's id for the item. A peer that asks in plain text has none. */
  readonly id?: string;
  readonly request: AskRequest;
}

/** What a peer's "input required" asks for. */
export function readRequests({ parts = [] }: Partial<A2AMessage> = {}): RemoteRequest[] {
  const data = dataIn(parts);
  const items: unknown[] = isObject(data) && Array.isArray(data.pending) ? data.pending : [];
  const isItem = (item: unknown): item is Pending =>
    isObject(item) && typeof item.id === "string" && PENDING_KINDS.includes(item.kind);
  if (items.length === 0 || !items.every(isItem)) {
    const text = textIn(parts);
    const input = parts.every((part) => part.text !== undefined) ? text : { text, parts };
    return [{ request: { kind: "question", input } }];
  }
  return items.map(({ id, kind, tool, toolCallId, input = null }) => ({
    id,
    request: { kind, tool, toolCallId, input },
  }));
}

export function decisionParts(answered: readonly (RemoteRequest & { decision: Decision })[]): A2APart[] {
  const [first] = answered;
  if (first && first.id === undefined) {
    const { decision, request } = first;
    if (!("answer" in decision)) return [{ text: "The user declined to answer." }];
    // A peer that asked in text alone may read nothing else.
    const asData = typeof decision.answer === "object" && decision.answer !== null && isObject(request.input);
    return [asData ? { data: decision.answer as JsonValue } : { text: toText(decision.answer, "An answer") }];
  }
  return [{ data: { decisions: Object.fromEntries(answered.map(({ id, decision }) => [id, decision])) } }];
}
