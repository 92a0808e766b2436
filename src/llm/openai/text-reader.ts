import { isObject, type JsonObject } from "../../core/index.js";
import { type Fields, listOf, stringOf } from "../remote/index.js";
import type { Carried } from "./carried.js";
import { type Split, ThinkTags } from "./think-tags.js";

/** Tells the answer from the reasoning, wherever the server puts that, and keeps what must go back. */
export class TextReader {
  readonly carried: Carried = {};
  readonly #tags: ThinkTags | undefined;

  constructor(thinkTags: boolean) {
    this.#tags = thinkTags ? new ThinkTags() : undefined;
  }

  /** Whether a `<think>` block is still open. */
  get thinking(): boolean {
    return this.#tags?.open ?? false;
  }

  read(delta: Fields, whole: boolean): Split {
    const parts = listOf(delta.content);
    const details = listOf(delta.reasoning_details);
    // Some servers fill two of these with the same text.
    const [field, reasoning] = (
      [
        ["reasoning_content", stringOf(delta.reasoning_content)],
        ["reasoning", stringOf(delta.reasoning)],
        ["thinking", parts.map((part) => textIn(part.thinking)).join("")],
      ] as const
    ).find(([, text]) => text) ?? [undefined, details.map((each) => stringOf(each.text ?? each.summary)).join("")];
    if (field) this.carried.reasoning_field ??= field;
    for (const detail of details) this.#addDetail(detail as JsonObject, whole);
    if (isObject(delta.extra_content)) {
      this.carried.extra_content = { ...this.carried.extra_content, ...(delta.extra_content as JsonObject) };
    }
    const text = textIn(delta.content);
    const split = this.#tags?.add(text) ?? { content: text, reasoning: "" };
    return { content: split.content, reasoning: reasoning + split.reasoning };
  }

  end(): Split {
    return this.#tags?.end() ?? { content: "", reasoning: "" };
  }

  /** Pieces of one block share an index and a type, and its signature comes last. Encrypted blocks come whole. */
  #addDetail(piece: JsonObject, whole: boolean): void {
    this.carried.reasoning_details ??= [];
    const details = this.carried.reasoning_details;
    const at =
      whole || piece.data ? -1 : details.findLastIndex((d) => d.index === piece.index && d.type === piece.type);
    const block = details[at];
    if (!block || (block.signature && piece.text)) {
      details.push(piece);
      return;
    }
    const filled = Object.entries(piece).flatMap(([key, value]) => {
      if (value === null || value === "") return [];
      return [[key, key === "text" || key === "summary" ? stringOf(block[key]) + stringOf(value) : value]];
    });
    details[at] = { ...block, ...Object.fromEntries(filled) };
  }
}

/** Content is a string, or a list of parts. */
function textIn(content: unknown): string {
  if (typeof content === "string") return content;
  return listOf(content)
    .map((part) => (part.type === "text" ? stringOf(part.text) : ""))
    .join("");
}
