import { SpineError } from "../core/index.js";

export interface EmbedOptions {
  readonly signal?: AbortSignal;
  /** Some models embed a question and the text that answers it differently. `document` by default. */
  readonly purpose?: "document" | "query";
}

/** Turns texts into vectors whose cosine grows with their likeness. Only vectors of one embedder compare. */
export interface Embedder {
  readonly name: string;
  readonly model?: string;
  /**
   * One vector for each text, in order, all of one length, however many texts there are. A blank text is
   * `invalid_input`, and an aborted signal `cancelled`.
   */
  embed(texts: readonly string[], options?: EmbedOptions): Promise<number[][]>;
}

/** Vendors refuse a blank text, so the offline embedder does too. */
export function checkTexts(texts: readonly string[]): void {
  if (!Array.isArray(texts)) throw new SpineError("invalid_input", "embed() takes an array of texts, as in [text].");
  const index = texts.findIndex((text) => typeof text !== "string" || text.trim() === "");
  if (index < 0) return;
  throw new SpineError(
    "invalid_input",
    `Text ${index} is blank or not a string. Leave it out: it has no meaning to embed.`,
    {
      context: { index },
    },
  );
}
