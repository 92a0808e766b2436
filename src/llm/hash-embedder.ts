import { checkConfig, hashOf, throwIfAborted } from "../core/index.js";
import { checkTexts, type Embedder, type EmbedOptions } from "./embedder.js";

const MAX_DIMENSIONS = 65_536;
/** Each term is spread over this many places, so two terms that collide in one still differ in the rest. */
const PLACES = 4;

/** Scripts that put no spaces between words, or join particles to them. */
const UNSPACED =
  "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
let runs: RegExp | undefined;

/**
 * Vectors that reflect shared words, with no model: it knows nothing of meaning, so synonyms are strangers.
 * The same text gives the same vector on every machine. `model` names the method, and changes if that ever does.
 */
export class HashEmbedder implements Embedder {
  readonly name = "offline";
  readonly model = "word-hash-1";
  readonly #dimensions: number;

  constructor({ dimensions = 512 }: { readonly dimensions?: number } = {}) {
    checkConfig(
      Number.isInteger(dimensions) && dimensions >= 1 && dimensions <= MAX_DIMENSIONS,
      `dimensions must be a whole number from 1 to ${MAX_DIMENSIONS}, not ${String(dimensions)}.`,
    );
    this.#dimensions = dimensions;
  }

  async embed(texts: readonly string[], { signal }: EmbedOptions = {}): Promise<number[][]> {
    throwIfAborted(signal);
    checkTexts(texts);
    return texts.map((text) => this.#vector(text));
  }

  #vector(text: string): number[] {
    const vector: number[] = new Array(this.#dimensions).fill(0);
    for (const [term, weight] of termsOf(text)) {
      const hash = hashOf(term);
      for (let place = 0; place < PLACES; place++) {
        const { number } = hash.add("+");
        const index = Math.floor(number / 2) % vector.length;
        vector[index] = (vector[index] as number) + (number % 2 === 0 ? weight : -weight);
      }
    }
    const length = Math.sqrt(vector.reduce((sum, part) => sum + part * part, 0));
    // Terms can cancel out in a very short vector, and a zero vector has no cosine.
    return length === 0 ? vector.with(0, 1) : vector.map((part) => part / length);
  }
}

/** The terms of a text with their weights. Repeats add nothing, and short words, being common, count for less. */
function termsOf(text: string): Map<string, number> {
  runs ??= new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+|\\p{Extended_Pictographic}`, "gu");
  const terms = new Map<string, number>();
  for (const [word, unspaced] of text.normalize("NFKC").toLowerCase().matchAll(runs)) {
    if (!unspaced) {
      terms.set(word, /\d/.test(word) ? 1 : Math.min(word.length, 5) / 5);
      continue;
    }
    // Pairs of characters stand in for words. Intl.Segmenter would know better, but differs from runtime to runtime.
    let before = "";
    for (const character of unspaced) {
      terms.set(character, 0.4);
      if (before) terms.set(before + character, 1);
      before = character;
    }
  }
  return terms.size > 0 ? terms : terms.set(text.trim(), 1);
}
