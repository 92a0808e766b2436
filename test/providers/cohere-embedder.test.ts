// The server here is written from the SDK's types, not recorded.
import { expect, test } from "vitest";
import { conformanceCases, EMBEDDER_INVARIANTS } from "../../src/conformance/index.js";
import { hashOf } from "../../src/core/index.js";
import { CohereEmbedder, type CohereEmbedderOptions } from "../../src/llm/cohere/index.js";
import { failureOf } from "../support/calls.js";
import { COHERE_KEY } from "../support/cohere-wire.js";
import { loopback } from "../support/loopback.js";

interface EmbedRequest {
  readonly texts: readonly string[];
  readonly input_type?: string;
  readonly output_dimension?: number;
}

function vectorOf(text: string, dimensions = 64): number[] {
  const vector = Array.from({ length: dimensions }, () => 0);
  for (const [word] of text.toLowerCase().matchAll(/[a-z\d]+|\p{Script=Han}/gu)) {
    vector[Number.parseInt(hashOf(word).hex(6), 16) % dimensions] = 1;
  }
  return vector;
}

const embedServer = () =>
  loopback<EmbedRequest>(({ path, headers, body: { texts, input_type, output_dimension } }) => {
    if (path !== "/v2/embed") return { status: 404, body: { message: "not found" } };
    if (headers.authorization !== `Bearer ${COHERE_KEY}`) return { status: 401, body: { message: "invalid token" } };
    if (!input_type || texts.length === 0 || texts.length > 96) return { status: 400, body: { message: "invalid" } };
    return { body: { id: "1", embeddings: { float: texts.map((text) => vectorOf(text, output_dimension)) } } };
  });

const embedderAt = (baseUrl: string, options: Partial<CohereEmbedderOptions> = {}) =>
  new CohereEmbedder({ model: "embed-test", baseUrl, apiKey: COHERE_KEY, maxRetries: 0, ...options });

const subjects = { cohere: async () => embedderAt((await embedServer()).url) };
for (const { name, run } of conformanceCases(EMBEDDER_INVARIANTS, subjects)) test(name, run);

test("a query is embedded as one, at the length asked for", async () => {
  const server = await embedServer();
  expect(await embedderAt(server.url, { dimensions: 8 }).embed(["Why?"], { purpose: "query" })).toEqual([
    vectorOf("why", 8),
  ]);
  expect(server.requests[0]?.body).toMatchObject({ input_type: "search_query", embedding_types: ["float"] });
});

test("a page in place of vectors is bad_response", async () => {
  const server = await loopback([
    { headers: { "content-type": "text/html" }, bodyText: "<html><title>Log in</title>" },
  ]);
  const error = await failureOf(embedderAt(server.url).embed(["a"]));
  expect(error).toMatchObject({ code: "bad_response", message: expect.stringContaining('titled "Log in"') });
});
