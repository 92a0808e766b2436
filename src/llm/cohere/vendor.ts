import { checkConfig, missingDependency, SpineError } from "../../core/index.js";
import { fieldsOf, LONGEST_MS, readEnv, stringOf, type Vendor } from "../remote/index.js";
import { readFailure } from "./failure.js";
import type { CohereClient, CohereProviderOptions } from "./options.js";

/** The second argument of every SDK call. It overrides the settings of a client that the user made. */
export type RequestOptions = (signal: AbortSignal) => never;

/** What the provider and the embedder share: the client, its key and its errors. */
export function cohere<Wire>(
  owner: string,
  options: CohereProviderOptions,
  makeWire: (client: CohereClient, requestOptions: RequestOptions) => Promise<Wire>,
): Vendor<Wire> {
  const { client, apiKey, timeoutMs = 600_000 } = options;
  checkConfig(
    // The client for version 1 of the API has the same methods, and the other one as its `v2`.
    client === undefined || (typeof client?.chatStream === "function" && !("v2" in client)),
    `The client of ${owner} must be a CohereClientV2 from the package "cohere-ai", or the v2 of a CohereClient.`,
  );
  // The SDK's own limit cannot be turned off, so it is put just after ours.
  const timeoutInSeconds = Math.min(timeoutMs / 1000 + 1, Math.floor(LONGEST_MS / 1000));
  const requestOptions: RequestOptions = (abortSignal) => ({ abortSignal, maxRetries: 0, timeoutInSeconds }) as never;
  return {
    name: "cohere",
    owner,
    authRemedy: authRemedy(options),
    connect: async () => makeWire(client ?? (await makeClient(owner, options)), requestOptions),
    readFailure,
    secrets: () => [apiKey, readEnv("CO_API_KEY"), stringOf(fieldsOf(fieldsOf(client)._options).token)],
  };
}

async function makeClient(owner: string, { baseUrl, apiKey }: CohereProviderOptions): Promise<CohereClient> {
  let sdk: typeof import("cohere-ai");
  try {
    sdk = await import("cohere-ai");
  } catch (error) {
    throw missingDependency("cohere-ai", owner, error);
  }
  // An empty token sends no header, where a missing one would make the SDK read CO_API_KEY.
  const token = apiKey?.trim() || (isCohere(baseUrl) ? readEnv("CO_API_KEY") : "");
  if (token === undefined) {
    throw new SpineError(
      "auth",
      `${owner} has no API key. Set CO_API_KEY or pass apiKey. For a server that needs none, pass baseUrl.`,
      { context: { provider: "cohere", variable: "CO_API_KEY" } },
    );
  }
  const { guardedFetch } = await import("./guarded-fetch.js");
  // The SDK adds the version itself.
  return new sdk.CohereClientV2({ token, baseUrl: baseUrl?.replace(/\/v2\/?$/, ""), fetch: guardedFetch });
}

function isCohere(baseUrl: string | undefined): boolean {
  if (baseUrl === undefined) return true;
  return URL.canParse(baseUrl) && /^https:\/\/api\.cohere\.(?:com|ai)$/.test(new URL(baseUrl).origin);
}

function authRemedy({ client, baseUrl, apiKey }: CohereProviderOptions): string {
  if (client) return "Check the token of the client.";
  if (apiKey) return "Check apiKey, and that it may use this model.";
  return isCohere(baseUrl)
    ? "Check CO_API_KEY, and that it may use this model."
    : "Pass this server's key as apiKey: CO_API_KEY is not sent to another baseUrl.";
}
