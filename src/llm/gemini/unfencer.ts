/** Takes the code fence off an answer that arrives in pieces. Only an answer that opens with one is held back. */
export class Unfencer {
  #holding: boolean;
  #held = "";

  constructor(enabled: boolean) {
    this.#holding = enabled;
  }

  add(piece: string): string {
    if (!this.#holding) return piece;
    const text = this.#held + piece;
    this.#holding = /^\s*(?:`|$)/.test(text);
    this.#held = this.#holding ? text : "";
    return this.#holding ? "" : text;
  }

  end(): string {
    return /^```(?:json)?(.*)```$/is.exec(this.#held.trim())?.[1]?.trim() ?? this.#held;
  }
}
