import { type AssistantMessage, hashOf, isObject, type JsonObject } from "../../core/index.js";
import { listOf } from "../remote/index.js";

export type TextKind = "text" | "thought";

/** One part of a reply. Text and calls are pointed at, not copied, so what a hook removes from a message is gone. */
export type Piece = { signature?: string } & (
  | { kind: TextKind; length: number }
  | { kind: "call"; name: string; id?: string }
  | { kind: "other"; part: JsonObject }
);

const digest = (text: string) => hashOf(text).hex(12);
const backendOf = (vertex: boolean) => (vertex ? "vertex" : "gemini");

/** Notes the order of a reply's parts and which of them are signed. It rides in `provider_data.gemini`. */
export class Layout {
  readonly #pieces: Piece[] = [];
  readonly #written = { text: "", thought: "" };

  /**
   * A stream cuts one part into many and signs the first, or an empty last one. They are joined again, into the
   * part that a whole reply would have had.
   */
  addText(kind: TextKind, text: string, signature: string): void {
    this.#written[kind] += text;
    const last = this.#pieces.at(-1);
    if (last?.kind === kind && (!signature || (!text && !last.signature))) {
      last.length += text.length;
      if (signature) last.signature = signature;
    } else if (text || signature) this.add({ kind, length: text.length }, signature);
  }

  add(piece: Piece, signature: string): void {
    this.#pieces.push(signature ? { ...piece, signature } : piece);
  }

  copy(): Layout {
    const copy = new Layout();
    for (const piece of this.#pieces) copy.#pieces.push({ ...piece });
    Object.assign(copy.#written, this.#written);
    return copy;
  }

  /** Nothing, when the message alone says all that must go back. */
  toData(vertex: boolean): JsonObject | undefined {
    const parts = this.#pieces;
    if (!parts.some((piece) => piece.signature || piece.kind === "other" || "id" in piece)) return undefined;
    const { text, thought } = this.#written;
    return { gemini: { backend: backendOf(vertex), text: digest(text), thought: digest(thought), parts } };
  }
}

/**
 * The pieces that still describe a message, or none if it is from elsewhere: one backend cannot read the other's
 * signatures. Edited text loses its signature, which is optional there. A call needs its own, and keeps it.
 */
export function piecesOf(message: AssistantMessage, vertex: boolean): Piece[] {
  const data = message.provider_data?.gemini;
  if (!isObject(data) || data.backend !== backendOf(vertex)) return [];
  const pieces = listOf(data.parts) as Piece[];
  const reasoned = data.thought === digest(message.reasoning ?? "");
  const kept = pieces.filter(({ kind }) => reasoned || kind !== "thought");
  return data.text === digest(message.content ?? "") ? kept : kept.filter(({ kind }) => kind !== "text");
}
