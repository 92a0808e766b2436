const THINKING = /^\s*<thinking>/;
const THOUGHT = "</thinking>";
const OPENING = /(?:^|\n|```(?:json)?)[ \t]*\{/i;

/**
 * Takes a JSON object out of the fence or prose that a model put round it, as the text arrives. Text with no such
 * object comes out whole at the end. Where the pieces are cut changes nothing.
 */
export class BareJson {
  #state: "before" | "inside" | "string" | "escape" | "after" = "before";
  #held = "";
  #depth = 0;

  add(piece: string): string {
    if (this.#state !== "before") return this.#scan(piece);
    this.#held += piece;
    if (!piece.includes("{")) return "";
    // Nova thinks aloud in these tags, and may draft the object there.
    const thinking = THINKING.test(this.#held);
    const end = this.#held.indexOf(THOUGHT);
    if (thinking && end < 0) return "";
    const text = thinking ? this.#held.slice(end + THOUGHT.length) : this.#held;
    const opening = OPENING.exec(text);
    if (!opening) return "";
    this.#state = "inside";
    this.#held = "";
    return this.#scan(text.slice(opening.index + opening[0].length - 1));
  }

  end(): string {
    return this.#held;
  }

  /** The part of `text` that is within the object. */
  #scan(text: string): string {
    let at = 0;
    while (at < text.length && this.#state !== "after") {
      const character = text[at++];
      if (this.#state === "escape") this.#state = "string";
      else if (character === '"') this.#state = this.#state === "string" ? "inside" : "string";
      else if (this.#state === "string") this.#state = character === "\\" ? "escape" : "string";
      else if (character === "{") this.#depth++;
      else if (character === "}" && --this.#depth === 0) this.#state = "after";
    }
    return text.slice(0, at);
  }
}
