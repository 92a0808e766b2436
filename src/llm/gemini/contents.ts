import { type ChatMessage, type ContentPart, SpineError, type ToolMessage, textOf } from "../../core/index.js";
import { type Fields, moveToolImages, type NameMap } from "../remote/index.js";
import { fitsInResult, imagePart } from "./images.js";
import { modelParts, type SentCall } from "./model-parts.js";
import type { Target } from "./target.js";

interface Turn {
  /** Results go as a user's turn, but nothing else may share it. */
  readonly from: "user" | "model" | "tool";
  readonly parts: Fields[];
}

const imagesIn = ({ content }: ToolMessage) =>
  typeof content === "string" ? [] : content.filter((part) => part.type === "image_url");

/** The history as Gemini's turns. System messages are left out: they go in `systemInstruction`. */
export function toContents(history: readonly ChatMessage[], target: Target, names: NameMap): Fields[] {
  const spoken = history.filter(({ role }) => role !== "system");
  const carried =
    target.imagesInResults && spoken.every((each) => each.role !== "tool" || imagesIn(each).every(fitsInResult));
  const messages = carried ? spoken : moveToolImages(spoken);
  const turns: Turn[] = [];
  const add = (from: Turn["from"], parts: Fields[]) => {
    const last = turns.at(-1);
    if (last?.from === from) last.parts.push(...parts);
    else turns.push({ from, parts });
  };

  let calls: readonly SentCall[] = [];
  let results: ToolMessage[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") add("user", userParts(message.content));
    else if (message.role === "assistant") {
      const turn = modelParts(message, target, names);
      add("model", turn.parts);
      calls = turn.calls;
    } else if (message.role === "tool") {
      results.push(message);
      if (messages[index + 1]?.role === "tool") continue;
      add("tool", responses(results, calls));
      [calls, results] = [[], []];
    }
  }
  // A call may only follow a user's turn, and a request may not end with the model's.
  if (turns[0]?.from !== "user") turns.unshift({ from: "user", parts: [{ text: "Begin." }] });
  if (turns.at(-1)?.from === "model") add("user", [{ text: "Continue." }]);
  return turns.map(({ from, parts }) => ({ role: from === "model" ? "model" : "user", parts }));
}

/** Empty text is refused, and so is a turn with no parts. */
function userParts(content: string | readonly ContentPart[]): Fields[] {
  const given = typeof content === "string" ? [{ type: "text", text: content } as const] : content;
  const parts = given.flatMap((part) => {
    if (part.type === "image_url") return [imagePart(part)];
    return part.text ? [{ text: part.text.toWellFormed() }] : [];
  });
  return parts.length > 0 ? parts : [{ text: "(empty)" }];
}

/** In the order of the calls: with no ids, that is all that pairs two results of one tool with their calls. */
function responses(results: readonly ToolMessage[], calls: readonly SentCall[]): Fields[] {
  const open = [...calls];
  const answered = results.map((result) => {
    const at = open.findIndex(({ id }) => id === result.tool_call_id);
    const [call] = at < 0 ? [] : open.splice(at, 1);
    if (call) return { result, call };
    throw new SpineError(
      "invalid_request",
      `The tool result "${result.tool_call_id}" answers no open call. Put it straight after the message with its call.`,
    );
  });
  return answered
    .sort((a, b) => calls.indexOf(a.call) - calls.indexOf(b.call))
    .map(({ result, call }) => {
      const response = { [result.is_error ? "error" : "output"]: textOf(result.content).toWellFormed() };
      const parts = imagesIn(result).map(imagePart);
      return { functionResponse: { ...call.label, response, ...(parts.length > 0 && { parts }) } };
    });
}
