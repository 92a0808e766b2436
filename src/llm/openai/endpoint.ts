import { SpineError } from "../../core/index.js";
import { parseAddress, readEnv } from "../remote/index.js";
import type { OpenAICompatProviderOptions } from "./options.js";

/** Where requests go, and the credentials that may go with them. */
export interface Endpoint {
  readonly url: URL;
  readonly apiKey: string | undefined;
  /** Whether the `OPENAI_*` variables are meant for this server. */
  readonly usesEnv: boolean;
}

export const isOpenAIHost = (host: string): boolean => /(?:^|\.)api\.openai\.com$/.test(host);
export const isAzureHost = (host: string): boolean => /\.azure\.(?:com|us|cn)$/.test(host);

/** Whoever sets `OPENAI_BASE_URL` means the other variables for that server. A `baseUrl` in code says no such thing. */
function usesEnv(baseUrl: string | undefined): boolean {
  if (baseUrl === undefined) return true;
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  return url?.protocol === "https:" && isOpenAIHost(url.hostname);
}

export function findEndpoint({ baseUrl, apiKey: given }: OpenAICompatProviderOptions): Endpoint {
  const url = parseAddress(baseUrl ?? readEnv("OPENAI_BASE_URL") ?? "https://api.openai.com/v1", "OPENAI_BASE_URL");
  if (!usesEnv(baseUrl)) return { url, apiKey: given?.trim() || undefined, usesEnv: false };
  const apiKey = given?.trim() || readEnv("OPENAI_API_KEY");
  if (apiKey) return { url, apiKey, usesEnv: true };
  throw new SpineError(
    "auth",
    "OpenAICompatProvider has no API key. Set OPENAI_API_KEY or pass apiKey. For a server that needs none, pass baseUrl.",
    { context: { provider: "openai", variable: "OPENAI_API_KEY" } },
  );
}

export function authRemedy({ client, baseUrl, apiKey }: OpenAICompatProviderOptions): string {
  if (client) return "Check the key of the client.";
  if (apiKey) return "Check apiKey, and that it may use this model.";
  return usesEnv(baseUrl)
    ? "Check OPENAI_API_KEY, and that it may use this model."
    : "Pass this server's key as apiKey: OPENAI_API_KEY is not sent to another baseUrl.";
}

/** The headers in `OPENAI_CUSTOM_HEADERS`, one `name: value` to a line. */
export function envHeaders(): [name: string, value: string][] {
  return (readEnv("OPENAI_CUSTOM_HEADERS") ?? "").split("\n").flatMap((line) => {
    const colon = line.indexOf(":");
    return colon < 0 ? [] : [[line.slice(0, colon).trim(), line.slice(colon + 1).trim()]];
  });
}

export function secretsOf({ apiKey, baseUrl, client, headers }: OpenAICompatProviderOptions): (string | undefined)[] {
  const query = baseUrl ? new URL(baseUrl).searchParams : [];
  const named = [...Object.entries(headers ?? {}), ...envHeaders(), ...query]
    .filter(([name]) => /auth|key|token|secret|cookie|sig/i.test(name))
    .map(([, value]) => String(value).replace(/^(?:Bearer|Basic) /i, ""));
  return [apiKey, readEnv("OPENAI_API_KEY"), typeof client?.apiKey === "string" ? client.apiKey : undefined, ...named];
}
