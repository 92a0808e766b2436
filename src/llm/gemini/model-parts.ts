import type { AssistantMessage, ToolCall } from "../../core/index.js";
import { argumentsOf, type Fields, type NameMap, NO_REPLY } from "../remote/index.js";
import { piecesOf } from "./layout.js";
import type { Target } from "./target.js";

/** Google's stand-in for a call that Gemini did not make: "context_engineering_is_the_way_to_go" in base64. */
const PLACEHOLDER_SIGNATURE = "Y29udGV4dF9lbmdpbmVlcmluZ19pc190aGVfd2F5X3RvX2dv";

export interface SentCall {
  readonly id: string;
  /** What the call and its result both carry on the wire. */
  readonly label: { readonly name: string; readonly id?: string };
}

/** An assistant message as the parts that Gemini gave, as far as it still matches them. */
export function modelParts(message: AssistantMessage, target: Target, names: NameMap) {
  const parts: Fields[] = [];
  const calls: SentCall[] = [];
  const unsent = { text: message.content || message.refusal || "", thought: message.reasoning ?? "" };
  const waiting = [...(message.tool_calls ?? [])];

  const addCall = (call: ToolCall, signature?: string, givenId?: string) => {
    // Vertex has refused ids on models that give none, so it gets back only its own.
    const id = target.vertex ? givenId : call.id;
    const label = { name: names.toWire(call.function.name), ...(id && { id }) };
    // Of parallel calls, only the first is signed.
    const needed = target.signedCalls && calls.length === 0 ? PLACEHOLDER_SIGNATURE : undefined;
    parts.push(signed({ functionCall: { ...label, args: argumentsOf(call).value } }, signature ?? needed));
    calls.push({ id: call.id, label });
  };

  for (const piece of piecesOf(message, target.vertex)) {
    if (piece.kind === "other") parts.push(signed(piece.part, piece.signature));
    else if (piece.kind === "call") {
      // By order and name, not by id: the loop replaces an id that the history already has.
      const call = waiting[0]?.function.name === piece.name ? waiting.shift() : undefined;
      if (call) addCall(call, piece.signature, piece.id);
    } else if (piece.kind === "text" || piece.kind === "thought") {
      const text = unsent[piece.kind].slice(0, piece.length).toWellFormed();
      unsent[piece.kind] = unsent[piece.kind].slice(piece.length);
      parts.push(signed(piece.kind === "thought" ? { text, thought: true } : { text }, piece.signature));
    }
  }
  if (unsent.text) {
    const firstCall = parts.findIndex((part) => part.functionCall);
    parts.splice(firstCall < 0 ? parts.length : firstCall, 0, { text: unsent.text.toWellFormed() });
  }
  for (const call of waiting) addCall(call);
  if (parts.every((part) => part.thought || part.text === "")) parts.push({ text: NO_REPLY });
  return { parts, calls };
}

function signed(part: Fields, thoughtSignature: string | undefined): Fields {
  return thoughtSignature ? { ...part, thoughtSignature } : part;
}
