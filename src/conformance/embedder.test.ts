import { HashEmbedder } from "../index.js";
import { EMBEDDER_INVARIANTS } from "./index.js";
import { provePack } from "./pack.fixture.js";

const sound = new HashEmbedder();
const embedder = (embed) => () => ({ name: "broken", embed });
const changing = (change) => embedder(async (texts, options) => change(await sound.embed(texts, options), options));

provePack(EMBEDDER_INVARIANTS, {
  sound: { offline: () => new HashEmbedder() },
  broken: [
    ["names-itself", /name is ""/, () => ({ name: "", embed: sound.embed })],
    ["one-vector-each", /130 texts gave 96 vectors/, changing((vectors) => vectors.slice(0, 96))],
    ["one-vector-each", /finite numbers/, changing((vectors) => vectors.map(() => [Number.NaN]))],
    [
      "one-length",
      /\[512,513\]/,
      changing((vectors, { purpose }) => vectors.map((each) => (purpose ? [...each, 1] : each))),
    ],
    ["keeps-order", /another vector/, changing((vectors) => vectors.reverse())],
    [
      "like-texts-are-nearer",
      /北京/,
      embedder((texts) => sound.embed(texts.map((text) => text.replace(/[^ -~]+/g, "x")))),
    ],
    ["keeps-input", /After the call/, embedder((texts) => sound.embed(texts.reverse()))],
    ["refuses-blank-text", /resolved/, embedder(async (texts) => texts.map(() => [1]))],
    ["obeys-abort", /resolved/, embedder((texts) => sound.embed(texts))],
  ],
});
