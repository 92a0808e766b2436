import type { BedrockRuntimeClientConfig } from "@aws-sdk/client-bedrock-runtime";
import { messageOf, SpineError } from "../../core/index.js";
import { readEnv, redactor } from "../remote/index.js";
import { areCredentials, type BedrockCredentials, type BedrockOptions } from "./options.js";
import type { Secrets } from "./secrets.js";

/** Narrower than amazonaws.com, under which anybody can have a bucket, a load balancer or a gateway. */
const BEDROCK_HOST =
  /^(?:vpce-[a-z\d-]+\.)?bedrock-runtime(?:-fips)?\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.(?:(?:vpce\.)?amazonaws\.(?:com|com\.cn|eu)|api\.aws)$/;

function regionIn(address: string | undefined): string | undefined {
  const url = address !== undefined && URL.canParse(address) ? new URL(address) : undefined;
  return url?.protocol === "https:" ? BEDROCK_HOST.exec(url.hostname)?.[1] : undefined;
}

/** Whether an address is given and is not one of Bedrock's own. */
export const isForeign = (address: string | undefined): boolean => address !== undefined && !regionIn(address);

/** `undefined` leaves the search to the SDK, which reads the profile. */
export function findRegion({ region, baseUrl }: BedrockOptions): string | undefined {
  const found = region ?? regionIn(baseUrl) ?? readEnv("AWS_REGION") ?? readEnv("AWS_DEFAULT_REGION");
  // The SDK insists on a region, though a mock or a gateway seldom has one.
  return found ?? (isForeign(baseUrl) ? "us-east-1" : undefined);
}

/** The scheme is always named: left to itself, the SDK puts `AWS_BEARER_TOKEN_BEDROCK` before what the code gave it. */
export function authConfig(owner: string, options: BedrockOptions, secrets: Secrets): BedrockRuntimeClientConfig {
  const { apiKey, credentials, baseUrl } = options;
  const sigv4 = { authSchemePreference: ["sigv4"] };
  if (typeof credentials === "function") return { ...sigv4, credentials: () => resolve(owner, credentials, secrets) };
  // A copy, because the SDK writes to it.
  if (credentials) return { ...sigv4, credentials: { ...credentials } };
  const foreign = isForeign(baseUrl);
  const token = apiKey?.trim() || (foreign ? undefined : readEnv("AWS_BEARER_TOKEN_BEDROCK"));
  if (token) return { authSchemePreference: ["httpBearerAuth"], token: { token } };
  if (!foreign) return sigv4;
  const schemeId = "smithy.api#noAuth";
  const signer = { sign: async <Request>(request: Request) => request };
  return {
    httpAuthSchemeProvider: () => [{ schemeId }],
    httpAuthSchemes: [{ schemeId, identityProvider: () => async () => ({}), signer }],
  };
}

async function resolve(owner: string, source: () => Promise<BedrockCredentials>, secrets: Secrets) {
  try {
    const credentials = await source();
    if (!areCredentials(credentials)) throw new Error("The credentials function gave no key id and secret");
    secrets.noteCredentials(credentials);
    return { ...credentials };
  } catch (error) {
    throw noCredentials(owner, error, secrets);
  }
}

export function noCredentials(owner: string, thrown: unknown, secrets: Secrets): SpineError {
  return new SpineError(
    "auth",
    `${owner} has no AWS credentials (${redactor(secrets.list())(messageOf(thrown))}). Pass credentials or apiKey, ` +
      "or set AWS_PROFILE, AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
    { context: { provider: "bedrock" } },
  );
}

export function authRemedy({ client, apiKey, credentials, baseUrl }: BedrockOptions): string {
  const given = client ? "the credentials of the client" : apiKey ? "apiKey" : credentials && "credentials";
  return !given && isForeign(baseUrl)
    ? "Pass this server's credentials or apiKey: those of the environment are not sent to another baseUrl."
    : `Check ${given ?? "the AWS credentials"}, and that the account may invoke this model in this region.`;
}
