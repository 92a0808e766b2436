import { inspect } from "node:util";
import OpenAI, { AzureOpenAI } from "openai";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { llmProviders, OpenAICompatProvider, type OpenAICompatProviderOptions } from "../../src/index.js";
import { findEndpoint } from "../../src/llm/openai/endpoint.js";
import { complete, failureOf, HELLO, MODES } from "../support/calls.js";
import { loopback, sse } from "../support/loopback.js";
import { completion, DUMMY_KEY, refusal, served } from "../support/openai-wire.js";

const OK = completion({ content: "ok" });

beforeEach(() => {
  vi.stubEnv("OPENAI_API_KEY", "dummy-from-env-key");
  vi.stubEnv("OPENAI_ADMIN_KEY", "dummy-from-env-admin");
  vi.stubEnv("OPENAI_ORG_ID", "dummy-from-env-org");
  vi.stubEnv("OPENAI_PROJECT_ID", "dummy-from-env-project");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Team: dummy-from-env-team");
});
afterEach(() => vi.unstubAllEnvs());

describe("the environment", () => {
  test.each([
    [undefined, undefined],
    ["", undefined],
    [`${DUMMY_KEY}\n`, `Bearer ${DUMMY_KEY}`],
  ])("is not sent to another baseUrl when apiKey is %j", async (apiKey, authorization) => {
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Team: dummy-from-env-team\nAuthorization: Bearer dummy-from-env-header");
    const { provider, requests } = await served([OK], { apiKey });
    await provider.chat(HELLO);
    expect(requests[0]?.headers.authorization).toBe(authorization);
    expect(JSON.stringify(requests[0]?.headers)).not.toContain("from-env");
  });

  test("is sent to the address that it names itself, and is read on first use", async () => {
    const { url, requests } = await loopback([OK]);
    const provider = new OpenAICompatProvider({ model: "m" });
    vi.stubEnv("OPENAI_BASE_URL", `${url}/v1`);
    await provider.chat(HELLO);
    expect(requests[0]?.headers).toMatchObject({
      authorization: "Bearer dummy-from-env-key",
      "openai-organization": "dummy-from-env-org",
      "x-team": "dummy-from-env-team",
    });
  });

  test.each([
    ["https://api.openai.com/v1", true],
    ["https://eu.api.openai.com/v1", true],
    ["http://api.openai.com/v1", false],
    ["https://api.openai.com.example/v1", false],
    ["https://example.test/api.openai.com", false],
  ])("would give its key to %s: %s", (baseUrl, given) => {
    expect(findEndpoint({ model: "m", baseUrl }).apiKey !== undefined).toBe(given);
  });

  test("with no key in it, the error names the variable, and a key set later is used", async () => {
    const { url, requests } = await loopback([OK]);
    vi.stubEnv("OPENAI_BASE_URL", url);
    vi.stubEnv("OPENAI_API_KEY", "");
    const provider = new OpenAICompatProvider({ model: "m" });
    const error = await failureOf(provider.chat(HELLO));
    expect(error).toMatchObject({ code: "auth", message: expect.stringContaining("OPENAI_API_KEY") });
    vi.stubEnv("OPENAI_API_KEY", DUMMY_KEY);
    await provider.chat(HELLO);
    expect(requests).toHaveLength(1);
  });
});

describe("the key", () => {
  const shown = (value: unknown) => inspect(value, { depth: null, showHidden: true }) + JSON.stringify(value);

  test("does not show when a provider is logged", async () => {
    const { provider } = await served([OK]);
    await provider.chat(HELLO);
    expect(shown(provider)).not.toContain(DUMMY_KEY);
  });

  test.each([
    ["chat", refusal(401, `Bad key ${DUMMY_KEY}, token dummy-header`, { code: DUMMY_KEY }, { "x-echo": DUMMY_KEY })],
    ["chat", { headers: { "content-type": "text/plain" }, bodyText: `You sent ${DUMMY_KEY}` }],
    ["stream", sse([{ error: { message: `Bad key ${DUMMY_KEY}` } }])],
  ] as const)("is cut from a %s error that echoes it", async (mode, response) => {
    const { provider } = await served([response], { headers: { "x-token": "dummy-header" } });
    const printed = shown(await failureOf(complete(provider, mode)));
    expect(printed).toContain("[redacted]");
    expect(printed).not.toContain("dummy-");
  });

  test("is not quoted when it cannot go in a header", async () => {
    const { provider } = await served([], { apiKey: "dummy-one\ndummy-two" });
    expect(shown(await failureOf(provider.chat(HELLO)))).not.toContain("dummy-");
  });
});

describe("options", () => {
  test("headers and the query of baseUrl are sent", async () => {
    const { url, requests } = await loopback([OK]);
    const options = { model: "m", baseUrl: `${url}/d/?api-version=1`, headers: { "api-key": DUMMY_KEY } };
    await new OpenAICompatProvider(options).chat(HELLO);
    expect(requests[0]).toMatchObject({ path: "/d/chat/completions?api-version=1", headers: options.headers });
  });

  test.each(MODES)("%s: a given client is used, with its own retries off", async (mode) => {
    const { url, requests } = await loopback(() => refusal(500, `Failed for ${DUMMY_KEY}`));
    const client = new OpenAI({ baseURL: url, apiKey: DUMMY_KEY });
    const error = await failureOf(complete(new OpenAICompatProvider({ model: "m", client, maxRetries: 0 }), mode));
    expect(error).toMatchObject({ code: "unavailable", message: expect.stringContaining("Failed for [redacted]") });
    expect(requests).toHaveLength(1);
  });

  test("an Azure client keeps its own route", async () => {
    const { url, requests } = await loopback([OK]);
    const client = new AzureOpenAI({ baseURL: `${url}/openai`, apiKey: DUMMY_KEY, apiVersion: "1" });
    await new OpenAICompatProvider({ model: "m", client }).chat(HELLO);
    expect(requests[0]?.path).toBe("/openai/deployments/m/chat/completions?api-version=1");
  });

  test.each([
    [undefined, /needs a model/],
    [{ model: "m", baseUrl: "localhost:11434" }, /http:\/\//],
    [{ model: "m", baseUrl: "" }, /http:\/\//],
    [{ model: "m", baseUrl: "http://user:pass@127.0.0.1" }, /password/],
    [{ model: "m", maxRetries: -1 }, /maxRetries/],
    [{ model: "m", timeoutMs: 0 }, /timeoutMs/],
    [{ model: "m", client: {} }, /must be an OpenAI/],
    [{ model: "m", client: {}, apiKey: "k" }, /on the client/],
    [{ model: "m", dialect: { maxTokens: 1 } }, /maxTokensField/],
  ])("%j is refused at once", (options, message) => {
    expect(() => new OpenAICompatProvider(options as OpenAICompatProviderOptions)).toThrow(message);
  });
});

describe("the registry", () => {
  test("makes one from a spec and options", async () => {
    const { url, requests } = await loopback([OK]);
    const provider = llmProviders.make("openai:llama3:8b", { baseUrl: url, apiKey: DUMMY_KEY });
    expect(provider).toMatchObject({ name: "openai", model: "llama3:8b", maxRetries: 2 });
    await provider.chat(HELLO);
    expect(requests[0]?.body.model).toBe("llama3:8b");
  });

  test("takes the model from the options, and says how to give a missing one", () => {
    expect(llmProviders.make("openai", { model: "m" }).model).toBe("m");
    expect(() => llmProviders.make("openai")).toThrow('"openai:<model>"');
  });
});
