import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { describe, expect, test } from "vitest";
import { AnthropicProvider, CohereEmbedder, OpenAICompatProvider, OpenAIEmbedder } from "../../src/index.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { loopback } from "../support/loopback.js";
import { DUMMY_KEY as apiKey } from "../support/openai-wire.js";
import { VENDORS } from "../support/vendors.js";

async function expectUnfollowed(call: (url: string) => Promise<unknown>): Promise<void> {
  const elsewhere = await loopback([]);
  const server = await loopback([{ status: 307, headers: { location: elsewhere.url }, body: {} }]);
  const { code, retryable, context, message } = await failureOf(call(server.url));
  expect([code, retryable, context.status, elsewhere.requests]).toEqual(["bad_response", false, 307, []]);
  expect(message).toContain("redirect is not followed");
}

describe.each(VENDORS)("$name", (vendor) => {
  test.each(MODES)("follows no redirect (%s)", (mode) => expectUnfollowed((url) => complete(vendor.at(url), mode)));
});

test.each<[string, (baseUrl: string) => Promise<unknown>]>([
  ["Azure's embedder", (baseUrl) => new OpenAIEmbedder({ preset: "azure", model: "m", baseUrl, apiKey }).embed(["a"])],
  ["Cohere's embedder", (baseUrl) => new CohereEmbedder({ model: "m", baseUrl, apiKey }).embed(["a"])],
  [
    "an OpenAI client",
    (baseURL) => new OpenAICompatProvider({ model: "m", client: new OpenAI({ baseURL, apiKey }) }).chat(HELLO),
  ],
  [
    "an Anthropic client",
    (baseURL) => new AnthropicProvider({ client: new Anthropic({ baseURL, apiKey }) }).chat(HELLO),
  ],
])("%s follows no redirect", (_label, call) => expectUnfollowed(call));
