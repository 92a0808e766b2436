const OPEN = "<think>";
const CLOSE = "</think>";

export interface Split {
  readonly content: string;
  readonly reasoning: string;
}

/** Takes a leading `<think>` block out of text that arrives in pieces. Where the pieces are cut changes nothing. */
export class ThinkTags {
  #state: "before" | "inside" | "after" | "text" = "before";
  /** Text that may yet turn out to be a tag. */
  #held = "";

  get open(): boolean {
    return this.#state === "inside";
  }

  add(piece: string): Split {
    let text = this.#held + piece;
    let reasoning = "";
    this.#held = "";
    if (this.#state === "before") {
      const start = text.trimStart();
      if (start.startsWith(OPEN)) [this.#state, text] = ["inside", start.slice(OPEN.length)];
      else if (OPEN.startsWith(start)) [this.#held, text] = [text, ""];
      else this.#state = "text";
    }
    if (this.#state === "inside") {
      const end = text.indexOf(CLOSE);
      if (end < 0) {
        const last = text.lastIndexOf("<");
        if (last >= 0 && CLOSE.startsWith(text.slice(last))) this.#held = text.slice(last);
        return { content: "", reasoning: text.slice(0, text.length - this.#held.length) };
      }
      [this.#state, reasoning, text] = ["after", text.slice(0, end), text.slice(end + CLOSE.length)];
    }
    if (this.#state === "after") {
      text = text.trimStart();
      if (text) this.#state = "text";
    }
    return { content: text, reasoning };
  }

  end(): Split {
    return this.#state === "inside" ? { content: "", reasoning: this.#held } : { content: this.#held, reasoning: "" };
  }
}
