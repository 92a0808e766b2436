import { hashOf, type JsonObject } from "../../core/index.js";
import { countOf, defined, type Fields, listOf } from "../remote/index.js";
import type { Carried } from "./carried.js";

/** Between the messages of one response, and between the parts of its reasoning. */
export const BREAK = "\n\n";

/** An item of a response's output. */
export interface OutputItem {
  readonly item: Fields;
  /** What it added to the message's content. */
  readonly content: string;
  /** Set for a message whose text is not in the content, and which is therefore kept whole. */
  readonly aside: boolean;
}

/** Items that wait for an answer which only a function call can get here. Sent back without one, they are refused. */
export const awaitsAnswer = ({ type }: Fields): boolean =>
  /^(?:(?:computer|custom_tool|local_shell|apply_patch)_call|mcp_approval_request)$/.test(String(type));

const hashText = (text: string) => hashOf(text).hex(12);

/**
 * What must go back with a response. Its text and calls are only marked, so that an edit to the message is what the
 * model sees next, and no copy of redacted text stays behind.
 */
export function keepItems(output: readonly OutputItem[]): Carried {
  // The server kept nothing, so it cannot look up reasoning that came as a bare id, nor take the ids that depend on it.
  const lost = output.some(
    ({ item }) => item.type === "reasoning" && !item.encrypted_content && !listOf(item.content)[0],
  );
  const items = output.flatMap<Fields>(({ item, content, aside }) => {
    const { type, phase, call_id, namespace, caller } = item;
    const id = lost ? undefined : item.id;
    if (type === "function_call") return defined({ type, id, call_id, namespace, caller });
    if (type === "message" && !aside) return defined({ type, id, phase: phase ?? undefined, length: content.length });
    return lost || awaitsAnswer(item) ? [] : item;
  });
  if (items.every((item) => isMark(item) && !item.phase && !item.namespace)) return {};
  const texts = output.map(({ content }) => content).filter(Boolean);
  return { items: items as JsonObject[], ...(texts.length > 1 && { text_hash: hashText(texts.join(BREAK)) }) };
}

const isTextMark = (item: Fields) => item.type === "message" && "length" in item;
const isCallMark = (item: Fields) => item.type === "function_call";
const isMark = (item: Fields) => isTextMark(item) || isCallMark(item);

/** The items of a past response in their order, with the text and the calls that its message has now. */
export function restoreItems(carried: Carried, text: string, calls: readonly Fields[]): Fields[] {
  const items = listOf(carried.items);
  const [textMarks, callMarks] = [items.filter(isTextMark), items.filter(isCallMark)];
  const current = new Map<Fields, Fields>();
  for (const [mark, piece] of divide(text, textMarks, carried.text_hash)) current.set(mark, textItem(piece, mark));
  const added: Fields[] = [];
  for (const [index, call] of calls.entries()) {
    // By position where possible, because the loop replaces an id that the conversation already has.
    const mark =
      calls.length === callMarks.length ? callMarks[index] : callMarks.find((each) => each.call_id === call.call_id);
    if (mark && !current.has(mark)) current.set(mark, { ...mark, ...call });
    else added.push(call);
  }

  const restored: Fields[] = [];
  // Reasoning is refused unless an item that it led to follows it.
  let reasoning: Fields[] = [];
  for (const [index, item] of items.entries()) {
    const now = isMark(item) ? current.get(item) : item;
    if (item.type === "reasoning") reasoning = items[index - 1]?.type === "reasoning" ? [...reasoning, item] : [item];
    else if (now) restored.push(...reasoning.splice(0), now);
  }
  return [...(text && textMarks.length === 0 ? [textItem(text, {})] : []), ...restored, ...added];
}

/** Text that was edited can no longer be divided, so it all goes in the last message. */
function divide(text: string, marks: readonly Fields[], hash: string | undefined): [Fields, string][] {
  if (!text) return [];
  const written = marks.filter((mark) => mark.length);
  if (hash === undefined || hash !== hashText(text)) {
    return (written.length > 0 ? written : marks).slice(-1).map((mark) => [mark, text]);
  }
  let start = 0;
  return written.map((mark) => {
    const piece = text.slice(start, start + countOf(mark.length));
    start += piece.length + BREAK.length;
    return [mark, piece];
  });
}

function textItem(given: string, { id, phase }: Fields): Fields {
  const text = given.toWellFormed();
  if (!id) return defined({ role: "assistant", content: text, phase });
  const content = [{ type: "output_text", text, annotations: [] }];
  return defined({ type: "message", id, role: "assistant", status: "completed", content, phase });
}
