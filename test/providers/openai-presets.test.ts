import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { type LlmProvider, Registry } from "../../src/core/index.js";
import { findEndpoint } from "../../src/llm/openai/endpoint.js";
import { compatProviders, OpenAICompatProvider } from "../../src/llm/openai/index.js";
import { complete, failureOf, HELLO } from "../support/calls.js";
import { loopback } from "../support/loopback.js";
import { completion, DUMMY_KEY, refusal, streamOf } from "../support/openai-wire.js";

// The vendors' own addresses are only worked out here, never connected to.
const HOSTED = [
  ["deepseek", "https://api.deepseek.com/", "DEEPSEEK_API_KEY"],
  ["groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"],
  ["mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"],
  ["moonshot", "https://api.moonshot.ai/v1", "MOONSHOT_API_KEY"],
  ["openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"],
  ["qwen", "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", "DASHSCOPE_API_KEY"],
  ["together", "https://api.together.ai/v1", "TOGETHER_API_KEY"],
  ["xai", "https://api.x.ai/v1", "XAI_API_KEY"],
] as const;
const LOCAL = [
  ["litellm", "http://localhost:4000/", "LITELLM_PROXY_API_KEY"],
  ["ollama", "http://localhost:11434/v1", "OLLAMA_API_KEY"],
  ["vllm", "http://localhost:8000/v1", "VLLM_API_KEY"],
] as const;

const OK = completion({ content: "ok" });
const registry = new Registry<LlmProvider>("provider", compatProviders);

beforeEach(() => {
  for (const [, , variable] of [...HOSTED, ...LOCAL]) vi.stubEnv(variable, "");
  for (const name of ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "LITELLM_PROXY_API_BASE"]) vi.stubEnv(name, "");
  for (const name of ["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"]) vi.stubEnv(name, "dummy-from-env-openai");
  vi.stubEnv("OPENAI_BASE_URL", "http://127.0.0.1:1");
});
afterEach(() => vi.unstubAllEnvs());

describe.each(HOSTED)("%s", (preset, address, variable) => {
  test("has its address and its key variable", () => {
    expect(() => findEndpoint({ model: "m", preset })).toThrow(`"${preset}" has no API key. Set ${variable}`);
    vi.stubEnv(variable, DUMMY_KEY);
    const { url, ...rest } = findEndpoint({ model: "m", preset });
    expect({ address: url.href, ...rest }).toMatchObject({ address, apiKey: DUMMY_KEY, usesEnv: false });
  });

  test("sends no variable to another host, and its error says so", async () => {
    vi.stubEnv(variable, "dummy-from-env-preset");
    const { url, requests } = await loopback([refusal(401, "No key.")]);
    const error = await failureOf(registry.make(`${preset}:m`, { baseUrl: url }).chat(HELLO));
    expect(JSON.stringify(requests[0]?.headers)).not.toContain("from-env");
    expect(error).toMatchObject({ context: { provider: preset }, message: expect.stringContaining(variable) });
  });
});

test.each(LOCAL)("%s has its address and needs no key", async (preset, address) => {
  expect(findEndpoint({ model: "m", preset }).url.href).toBe(address);
  const { url, requests } = await loopback([OK]);
  const provider = registry.make(`${preset}:llama3:8b`, { baseUrl: url });
  await provider.chat(HELLO);
  expect(provider.name).toBe(preset);
  expect(requests[0]?.body.model).toBe("llama3:8b");
  expect(requests[0]?.headers.authorization).toBeUndefined();
});

test.each([
  ["moonshot", "https://api.moonshot.cn/v1", true],
  ["qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", true],
  ["qwen", "https://bucket.oss-cn-beijing.aliyuncs.com", false],
  ["groq", "http://api.groq.com/openai/v1", false],
  ["groq", "https://api.groq.com.example/v1", false],
  ["groq", "https://api.openai.com/v1", false],
  ["ollama", "https://ollama.com/v1", true],
  ["ollama", undefined, false],
  ["vllm", "http://gpu.example:8000/v1", true],
] as const)("%s would give its key variable to %s: %s", (preset, baseUrl, given) => {
  for (const [, , variable] of [...HOSTED, ...LOCAL]) vi.stubEnv(variable, DUMMY_KEY);
  expect(findEndpoint({ model: "m", preset, baseUrl }).apiKey).toBe(given ? DUMMY_KEY : undefined);
});

test.each([
  ["mistral", (body: Record<string, unknown>) => body.stream_options, undefined],
  ["deepseek", (body: Record<string, unknown>) => body.response_format, { type: "json_object" }],
  ["azure", (body: Record<string, unknown>) => body.max_completion_tokens, 9],
])("%s keeps its dialect behind another baseUrl", async (preset, field, expected) => {
  const { url, requests } = await loopback([streamOf([{ content: "{}" }])]);
  await complete(registry.make(`${preset}:m`, { baseUrl: url, apiKey: DUMMY_KEY }), "stream", HELLO, {
    maxTokens: 9,
    responseFormat: { type: "json_schema", json_schema: { name: "a", schema: { type: "object" } } },
  });
  expect(requests.map(({ body }) => field(body))).toEqual([expected]);
});

describe("azure", () => {
  test("reads both variables at first use, sends api-key, and keeps the key out of errors", async () => {
    const { url, requests } = await loopback([refusal(401, `Bad key ${DUMMY_KEY}`)]);
    const provider = registry.make("azure:my-deployment");
    vi.stubEnv("AZURE_OPENAI_ENDPOINT", `${url}/`);
    expect(await failureOf(provider.chat(HELLO))).toMatchObject({
      code: "auth",
      context: { variable: "AZURE_OPENAI_API_KEY" },
    });
    vi.stubEnv("AZURE_OPENAI_API_KEY", DUMMY_KEY);
    expect((await failureOf(provider.chat(HELLO))).message).toMatch(/\[redacted\].*Check AZURE_OPENAI_API_KEY/);
    expect(requests).toMatchObject([
      { path: "/openai/v1/chat/completions", headers: { "api-key": DUMMY_KEY }, body: { model: "my-deployment" } },
    ]);
    expect(JSON.stringify(requests[0]?.headers)).not.toContain("from-env");
  });

  test("names the variable for a missing address", () => {
    expect(() => findEndpoint({ model: "m", preset: "azure" })).toThrow("AZURE_OPENAI_ENDPOINT");
  });

  test("keeps the key of one resource from another", () => {
    vi.stubEnv("AZURE_OPENAI_ENDPOINT", "https://mine.openai.azure.com");
    vi.stubEnv("AZURE_OPENAI_API_KEY", DUMMY_KEY);
    const keyAt = (name: string) =>
      findEndpoint({ model: "m", preset: "azure", baseUrl: `https://${name}.openai.azure.com` }).apiKey;
    expect([keyAt("mine"), keyAt("theirs")]).toEqual([DUMMY_KEY, undefined]);
  });
});

test("a missing model and an unknown preset are refused at once", () => {
  expect(() => registry.make("groq")).toThrow('"groq:<model>"');
  expect(() => new OpenAICompatProvider({ model: "m", preset: "grok" as "groq" })).toThrow(/groq.*xai/);
});
