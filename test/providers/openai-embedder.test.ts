// Apart from the one recording, the replies here are written from the types of the openai package.
import OpenAI from "openai";
import { afterEach, expect, test, vi } from "vitest";
import { EMBEDDER_INVARIANTS, runConformance } from "../../src/conformance/index.js";
import { hashOf } from "../../src/core/index.js";
import { OpenAIEmbedder, type OpenAIEmbedderOptions } from "../../src/llm/openai/index.js";
import { failureOf } from "../support/calls.js";
import { loopback, type Responder, type Served } from "../support/loopback.js";
import { DUMMY_KEY, refusal } from "../support/openai-wire.js";
import { hasRecordings, loadRecordings } from "../support/recordings.js";

interface EmbedRequest {
  readonly model: string;
  readonly input: string[];
}

const base64 = (vector: readonly number[]) => Buffer.from(Float32Array.from(vector).buffer).toString("base64");
const listing = (...data: object[]): Served => ({ body: { object: "list", data } });

async function served(responder: Responder<EmbedRequest>, options: Partial<OpenAIEmbedderOptions> = {}) {
  const server = await loopback(responder);
  const defaults = { model: "m", baseUrl: `${server.url}/v1`, apiKey: DUMMY_KEY, maxRetries: 0 };
  return { ...server, embedder: new OpenAIEmbedder({ ...defaults, ...options }) };
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["floats", (vector: number[]) => vector],
  ["base64", base64],
])("a reply in %s is read, in the order of its indexes", async (_label, encode) => {
  const reply = listing({ index: 1, embedding: encode([3, 4]) }, { index: 0, embedding: encode([0.5, -2]) });
  const { embedder, requests } = await served([reply], { dimensions: 2 });
  expect(await embedder.embed(["a", "b"])).toEqual([
    [0.5, -2],
    [3, 4],
  ]);
  expect(requests[0]).toMatchObject({ path: "/v1/embeddings", headers: { authorization: `Bearer ${DUMMY_KEY}` } });
  expect(requests[0]?.body).toEqual({ model: "m", input: ["a", "b"], dimensions: 2, encoding_format: "float" });
});

test("OpenAI itself is asked for base64", async () => {
  const create = vi.fn(async (_body: unknown) => ({ data: [{ embedding: base64([1]) }] }));
  const client = { baseURL: "https://api.openai.com/v1", embeddings: { create } };
  expect(await new OpenAIEmbedder({ model: "m", client }).embed(["a"])).toEqual([[1]]);
  expect(create.mock.calls[0]?.[0]).toMatchObject({ encoding_format: "base64" });
});

test("a given client is used, in batches of batchSize", async () => {
  const { url, requests } = await loopback<EmbedRequest>(({ body }) =>
    listing(...body.input.map((text, index) => ({ index, embedding: [Number(text)] }))),
  );
  const embedder = new OpenAIEmbedder({
    model: "m",
    batchSize: 2,
    client: new OpenAI({ baseURL: url, apiKey: DUMMY_KEY }),
  });
  expect(await embedder.embed(["1", "2", "3"])).toEqual([[1], [2], [3]]);
  expect(requests.map(({ body }) => body.input.length)).toEqual([2, 1]);
});

test.each<[string, Served, string]>([
  ["a repeated index", listing({ index: 0, embedding: [1] }, { index: 0, embedding: [2] }), "bad_response"],
  ["broken base64", listing({ embedding: "!!" }, { embedding: "AAA" }), "bad_response"],
  ["too few vectors", listing({ embedding: [1] }), "bad_response"],
  ["an HTML page", { headers: { "content-type": "text/html" }, bodyText: "<html></html>" }, "bad_response"],
  ["an error with status 200", { body: { error: { code: 429, message: "Slow down." } } }, "rate_limited"],
  ["a text that is too long", refusal(400, "This model's maximum context length is 8192 tokens"), "context_overflow"],
])("%s fails", async (_label, reply, code) => {
  const { embedder } = await served([reply]);
  expect((await failureOf(embedder.embed(["a", "b"]))).code).toBe(code);
});

test("OPENAI_API_KEY goes to OPENAI_BASE_URL and not to a baseUrl", async () => {
  vi.stubEnv("OPENAI_API_KEY", DUMMY_KEY);
  const { embedder, url, requests } = await served(() => listing({ embedding: [1] }), { apiKey: undefined });
  vi.stubEnv("OPENAI_BASE_URL", url);
  await embedder.embed(["a"]);
  await new OpenAIEmbedder({ model: "m" }).embed(["a"]);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined, `Bearer ${DUMMY_KEY}`]);
});

test("it keeps the embedder invariants", async () => {
  const vectorOf = (text: string) => {
    const vector: number[] = new Array(251).fill(0);
    for (const term of text.toLowerCase().match(/\w+|\S/g) ?? []) vector[hashOf(term).number % vector.length] = 1;
    return vector;
  };
  const { url } = await loopback<EmbedRequest>(({ body: { input } }) => {
    if (input.length === 0 || input.includes("")) return refusal(400, "'input' must not be empty.");
    return listing(...input.map((text, index) => ({ index, embedding: vectorOf(text) })).reverse());
  });
  const make = () => new OpenAIEmbedder({ model: "m", baseUrl: url, apiKey: DUMMY_KEY, batchSize: 50 });
  const { results } = await runConformance(EMBEDDER_INVARIANTS, { openai: make }, { timeoutMs: 25_000 });
  expect(results).toHaveLength(EMBEDDER_INVARIANTS.length);
  expect(results.filter(({ status }) => status !== "passed")).toEqual([]);
});

test.skipIf(!hasRecordings)("the recorded embedding is read", async () => {
  const exchange = loadRecordings<EmbedRequest>("openai").find(({ name }) => name === "openai/embeddings")
    ?.exchanges[0];
  const { model = "", input = [] } = exchange?.request.body ?? {};
  const { embedder, requests } = await served(exchange ? [exchange.response] : [], { model });
  const [vector = []] = await embedder.embed(input);
  expect(requests[0]?.body).toMatchObject({ model, input });
  expect(vector).toHaveLength(1536);
  // OpenAI's vectors have length 1, which a wrong decoding would not give.
  expect(Math.hypot(...vector)).toBeCloseTo(1, 2);
});
