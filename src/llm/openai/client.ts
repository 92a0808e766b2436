import { isObject, missingDependency } from "../../core/index.js";
import { envHeaders, LONGEST_MS, readEnv } from "../remote/index.js";
import { type Endpoint, findEndpoint } from "./endpoint.js";
import type { OpenAIClient, ServerOptions } from "./options.js";

export async function makeClient(options: ServerOptions, owner: string): Promise<OpenAIClient> {
  let sdk: typeof import("openai");
  try {
    sdk = await import("openai");
  } catch (error) {
    throw missingDependency("openai", owner, error);
  }

  class OpenAI extends sdk.OpenAI {
    /** Version 6 drops an error body that has no `error` key, and with it the reason. */
    protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
      const wrapped = body && !(isObject(body) && isObject(body.error)) ? { error: body } : body;
      return super.makeStatusError(status, wrapped, message, headers);
    }
  }

  const endpoint = findEndpoint(options);
  const { url, apiKey, usesEnv } = endpoint;
  return new OpenAI({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    // The SDK insists on a key, and left without one would take OPENAI_API_KEY.
    apiKey: apiKey ?? "none",
    defaultHeaders: defaultHeaders(endpoint),
    ...(!usesEnv && { organization: null, project: null }),
    maxRetries: 0,
    timeout: LONGEST_MS,
    // It would print an event that it cannot parse, content and all.
    ...(!readEnv("OPENAI_LOG") && { logLevel: "off" }),
  });
}

/** `null` removes a header that the SDK would add. */
function defaultHeaders({ apiKey, usesEnv, azure }: Endpoint): Record<string, string | null> {
  const azureKey = apiKey && azure ? { "api-key": apiKey } : undefined;
  if (usesEnv) return { ...azureKey };
  const removed = Object.fromEntries(envHeaders("OPENAI_CUSTOM_HEADERS").map(([name]) => [name.toLowerCase(), null]));
  return { ...removed, authorization: apiKey ? `Bearer ${apiKey}` : null, ...azureKey };
}
