import type { Embedder } from "../llm/index.js";
import { ensure, ensureIs, ensureRejects, ensureText, ensureUnchanged, samplesOr } from "./assertions.js";
import type { Invariant, Trial } from "./invariant.js";

type Ability = "cancellation" | "meaning";
type EmbedderTrial = Trial<Embedder, string>;

const TEXTS = ["The cat sleeps on the warm mat.", "Quarterly revenue rose by four percent.", "今天北京下大雨 🌧"];
/** More than Gemini and Cohere take in one request. */
const MANY = 130;
/** Live models give slightly different numbers for one text, depending on what it is batched with. */
const SAME = 0.99;

const textsOf = (trial: EmbedderTrial) => [...samplesOr(trial, TEXTS)];

async function embed(embedder: Embedder, texts: string[], { signal }: EmbedderTrial, purpose?: "query") {
  const vectors = await embedder.embed(texts, { signal, purpose });
  ensureIs(Array.isArray(vectors), "The result", vectors, "an array");
  ensure(vectors.length === texts.length, `${texts.length} texts gave ${vectors.length} vectors.`);
  for (const vector of vectors) {
    const sound = Array.isArray(vector) && vector.every(Number.isFinite) && vector.some((part) => part !== 0);
    ensureIs(sound, "A vector", vector, "an array of finite numbers that are not all zero");
  }
  return vectors;
}

function cosine(a: readonly number[] = [], b: readonly number[] = []): number {
  const dot = (left: readonly number[], right: readonly number[]) =>
    left.reduce((sum, part, index) => sum + part * (right[index] ?? 0), 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

/** A sample is a text. */
export const EMBEDDER_INVARIANTS: readonly Invariant<Embedder, string, Ability>[] = [
  {
    name: "names-itself",
    reason: "An embedder has a name: only vectors from the same one can be compared.",
    check: (embedder) => ensureText(embedder.name, "The embedder's name"),
  },
  {
    name: "one-vector-each",
    reason: "Any number of texts, from none to more than a vendor takes at once, gives one usable vector each.",
    async check(embedder, trial) {
      const many = Array.from({ length: MANY }, (_item, index) => `Note ${index}`);
      await trial.each([textsOf(trial), [], many], (texts) => embed(embedder, texts, trial));
    },
  },
  {
    name: "one-length",
    reason: "Every vector has the same length, for documents and queries alike, or they could not be compared.",
    async check(embedder, trial) {
      const vectors = [
        ...(await embed(embedder, textsOf(trial), trial)),
        ...(await embed(embedder, ["A question?"], trial, "query")),
      ];
      const lengths = [...new Set(vectors.map(({ length }) => length))];
      ensureIs(lengths.length === 1, "The set of lengths", lengths, "a single length");
    },
  },
  {
    name: "keeps-order",
    reason:
      "A text has the same vector alone or among others, on any instance: stored vectors are compared with later ones.",
    async check(embedder, trial) {
      const texts = textsOf(trial);
      const together = await embed(embedder, texts, trial);
      const twin = await trial.make();
      await trial.each(texts, async (text) => {
        const [alone] = await embed(twin, [text], trial);
        ensure(
          cosine(alone, together[texts.indexOf(text)]) >= SAME,
          "The text has another vector when embedded alone.",
        );
      });
    },
  },
  {
    name: "like-texts-are-nearer",
    reason: "A text is nearer to one that shares its words than to one that shares none, in Chinese too.",
    needs: ["meaning"],
    check: (embedder, trial) =>
      trial.each(
        [
          ["Where does the cat sleep?", "The cat likes to sleep by a window.", "Revenue rose in March."],
          ["北京天气", "今天北京的天气很好", "我想退货"],
        ],
        async (texts) => {
          const [asked, near, far] = await embed(embedder, texts, trial);
          ensure(
            cosine(asked, near) > cosine(asked, far),
            "The first text is no nearer to the second than to the third.",
          );
        },
      ),
  },
  {
    name: "keeps-input",
    reason: "embed() leaves its texts as they were: the caller pairs them with the vectors by position.",
    check: (embedder, trial) => ensureUnchanged(textsOf(trial), "the texts", (copy) => embed(embedder, copy, trial)),
  },
  {
    name: "refuses-blank-text",
    reason: "A blank text is invalid_input everywhere, so no test passes on what a vendor refuses.",
    check: (embedder, { signal }) =>
      ensureRejects("embed()", "invalid_input", () => embedder.embed(["a", " "], { signal })),
  },
  {
    name: "obeys-abort",
    reason: "embed() rejects with cancelled when its signal has aborted, so a stopped run spends nothing more.",
    needs: ["cancellation"],
    check: (embedder, trial) =>
      ensureRejects("Given an aborted signal, embed()", "cancelled", () =>
        embedder.embed(textsOf(trial), { signal: AbortSignal.abort() }),
      ),
  },
];
