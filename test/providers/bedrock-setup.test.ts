// The replies here are written from the SDK's types, not recorded.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import { expect, onTestFinished, test, vi } from "vitest";
import { isForeign } from "../../src/llm/bedrock/access.js";
import { GatewayHandler, type Handler } from "../../src/llm/bedrock/gateway-handler.js";
import { BedrockConverseProvider } from "../../src/llm/bedrock/index.js";
import { isSigned } from "../support/bedrock-rules.js";
import { CLAUDE, CREDENTIALS, isolateAws, OK, providerAt, refusal, served } from "../support/bedrock-wire.js";
import { failureOf, HELLO } from "../support/calls.js";
import { loopback, type Received } from "../support/loopback.js";

const KEYS = {
  AWS_ACCESS_KEY_ID: "AMBIENTKEYID",
  AWS_SECRET_ACCESS_KEY: "ambient-secret",
  AWS_SESSION_TOKEN: "ambient-session",
};
const AMBIENT = { ...KEYS, AWS_BEARER_TOKEN_BEDROCK: "ambient-bearer" };

/** A provider that the environment alone sends to a loopback server. */
async function fromEnvironment(variables: Record<string, string>, responder: Parameters<typeof loopback>[0] = OK) {
  const server = await loopback(responder);
  const home = isolateAws({ AWS_ENDPOINT_URL_BEDROCK_RUNTIME: server.url, ...variables });
  return { ...server, home, provider: new BedrockConverseProvider({ model: CLAUDE, maxRetries: 0 }) };
}

test.each([
  [{}, /^$/],
  [{ apiKey: "given-key" }, /^Bearer given-key$/],
  [{ credentials: CREDENTIALS }, /^AWS4-HMAC-SHA256 Credential=DUMMY/],
  [{ credentials: async () => CREDENTIALS }, /^AWS4-HMAC-SHA256 Credential=DUMMY/],
])("another baseUrl gets only what %j gives", async (options, authorization) => {
  isolateAws({ ...AMBIENT, AWS_USE_FIPS_ENDPOINT: "true" });
  const { url, requests } = await loopback(OK);
  await new BedrockConverseProvider({ model: CLAUDE, baseUrl: url, ...options }).chat(HELLO);
  expect(requests[0]?.headers.authorization ?? "").toMatch(authorization);
  expect(JSON.stringify(requests[0]?.headers)).not.toMatch(/ambient/i);
});

test.each([
  ["https://bedrock-runtime.eu-west-1.amazonaws.com", false],
  ["https://bedrock-runtime-fips.us-gov-west-1.amazonaws.com/", false],
  ["https://vpce-0a-b1.bedrock-runtime.us-east-1.vpce.amazonaws.com", false],
  ["http://bedrock-runtime.eu-west-1.amazonaws.com", true],
  ["https://bedrock-runtime.eu-west-1.amazonaws.com.example", true],
  ["https://bedrock-runtime.s3-us-west-2.amazonaws.com", true],
  ["https://abc.execute-api.us-east-1.amazonaws.com", true],
])("whether %s is another's server: %s", (address, foreign) => {
  expect(isForeign(address)).toBe(foreign);
});

test("a signature holds over a base path and an ARN", async () => {
  isolateAws();
  const { url, requests } = await loopback(OK);
  const model = "arn:aws:bedrock:us-east-1:1:application-inference-profile/abc";
  await providerAt(`${url}/gateway/`, { model }).chat(HELLO);
  expect(requests[0]?.path).toBe(`/gateway/model/${encodeURIComponent(model)}/converse`);
  expect(requests.map(isSigned)).toEqual([true]);
});

test("a redirect is not followed", async () => {
  const elsewhere = await loopback(OK);
  const { provider } = await served([{ status: 307, headers: { location: elsewhere.url }, body: {} }]);
  expect((await failureOf(provider.chat(HELLO))).code).toBe("bad_response");
  expect(elsewhere.requests).toEqual([]);
});

test.each([
  [{ ...AMBIENT, AWS_REGION: "eu-west-1" }, /^Bearer ambient-bearer$/],
  [{ ...KEYS, AWS_BEARER_TOKEN_BEDROCK: "", AWS_DEFAULT_REGION: "eu-west-1" }, /AMBIENTKEYID\/\d+\/eu-west-1\//],
])("with no baseUrl the environment signs the request", async (variables, authorization) => {
  const { provider, requests } = await fromEnvironment(variables);
  await provider.chat(HELLO);
  expect(requests[0]?.headers.authorization).toMatch(authorization);
});

test.each([
  [KEYS, "invalid_config", "set AWS_REGION"],
  [{ AWS_REGION: "us-east-1" }, "auth", "AWS_ACCESS_KEY_ID"],
])("a missing region or credentials is named", async (variables, code, remedy) => {
  const { provider, requests } = await fromEnvironment(variables);
  const message = expect.stringContaining(remedy);
  expect(await failureOf(provider.chat(HELLO))).toMatchObject({ code, retryable: false, message });
  expect(requests).toEqual([]);
});

test("a credentials function that fails is an auth error", async () => {
  const { provider } = await served(OK, { credentials: () => Promise.reject(new Error("The vault is sealed")) });
  const message = expect.stringContaining("The vault is sealed");
  expect(await failureOf(provider.chat(HELLO))).toMatchObject({ code: "auth", message });
});

const quoting = ({ headers }: Received<unknown>) =>
  refusal(403, "InvalidSignatureException", `Bad: ${headers["x-amz-security-token"]} ${headers.authorization}`);

test.each([
  { credentials: { ...CREDENTIALS, sessionToken: "dummy-session" } },
  { credentials: async () => ({ ...CREDENTIALS, sessionToken: "dummy-session" }) },
  { credentials: undefined, apiKey: "dummy-key" },
  { credentials: undefined, apiKey: "dummy\nkey" },
])("no secret shows in an error or in the provider", async (options) => {
  const { provider } = await served(quoting, options);
  const error = await failureOf(provider.chat(HELLO));
  expect(error.message).toContain("[redacted]");
  expect(inspect([error, provider], { depth: 9, showHidden: true })).not.toMatch(/dummy/i);
});

test("a profile gives the region and the credentials, which stay out of errors too", async () => {
  const { provider, home, requests } = await fromEnvironment({}, quoting);
  const profile = ["region=eu-west-3", ...Object.keys(KEYS).map((name) => `${name.toLowerCase()}=dummy${name.length}`)];
  mkdirSync(join(home, ".aws"));
  writeFileSync(join(home, ".aws", "credentials"), ["[default]", ...profile].join("\n"));
  expect(inspect(await failureOf(provider.chat(HELLO)))).not.toContain("dummy");
  expect(requests[0]?.headers.authorization).toMatch(/dummy17\/\d+\/eu-west-3\//);
});

test("a client of the user's is used, with its own retries off", async () => {
  isolateAws();
  const { url, requests } = await loopback(() => refusal(503, "ServiceUnavailableException", "Busy."));
  const requestHandler = new GatewayHandler({} as Handler) as never;
  const client = new BedrockRuntimeClient({
    endpoint: url,
    region: "us-east-1",
    credentials: { ...CREDENTIALS },
    requestHandler,
  });
  const provider = new BedrockConverseProvider({ model: CLAUDE, client, maxRetries: 0 });
  expect((await failureOf(provider.chat(HELLO))).code).toBe("unavailable");
  expect(requests.map(isSigned)).toEqual([true]);
});

test("a signature refused for a wrong clock is made again by the server's", async () => {
  const date = new Date(Date.now() + 3_600_000).toUTCString();
  const expired = refusal(403, "InvalidSignatureException", "Signature expired: it is earlier than allowed", { date });
  const { provider } = await served((request, index) => (index ? OK(request) : expired), { maxRetries: 1 });
  expect((await provider.chat(HELLO)).choices[0]?.message.content).toBe("ok");
});

test.each([
  [undefined, "needs a model"],
  [{ model: CLAUDE, client: {} }, "must be a BedrockRuntimeClient"],
  [{ model: CLAUDE, client: { send() {} }, region: "us-east-1" }, "on the client instead"],
  [{ model: CLAUDE, region: "evil.example/" }, "name of an AWS region"],
  [{ model: CLAUDE, credentials: { accessKeyId: "id" } }, "secretAccessKey"],
  [{ model: CLAUDE, credentials: CREDENTIALS, apiKey: "key" }, "only one"],
])("the options %j are refused at once", (options, reason) => {
  expect(() => new BedrockConverseProvider(options as never)).toThrow(reason);
});

test("a missing SDK is named with its install command", async () => {
  vi.doMock("@aws-sdk/client-bedrock-runtime", () => Promise.reject(new Error("Cannot find package")));
  onTestFinished(() => void vi.doUnmock("@aws-sdk/client-bedrock-runtime"));
  const { provider } = await served(OK);
  const message = expect.stringContaining("npm install @aws-sdk/client-bedrock-runtime");
  expect(await failureOf(provider.chat(HELLO))).toMatchObject({ code: "missing_dependency", message });
});
