import { envHeaders, readEnv, secretsIn } from "../remote/index.js";
import type { AnthropicProviderOptions } from "./options.js";

/** Whoever sets `ANTHROPIC_BASE_URL` means the other variables for that server. A `baseUrl` in code says no such thing. */
export function usesEnv(baseUrl: string | undefined): boolean {
  return baseUrl === undefined || (URL.canParse(baseUrl) && new URL(baseUrl).origin === "https://api.anthropic.com");
}

/** At most one is set, since version 1 of the SDK refuses two. With neither, the SDK looks for a profile. */
export function findCredential({ baseUrl, apiKey: given }: AnthropicProviderOptions) {
  const fromEnv = (name: string) => (usesEnv(baseUrl) ? readEnv(name) : undefined);
  const apiKey = given?.trim() || fromEnv("ANTHROPIC_API_KEY") || null;
  return { apiKey, authToken: apiKey ? null : (fromEnv("ANTHROPIC_AUTH_TOKEN") ?? null) };
}

export function authRemedy({ client, baseUrl, apiKey }: AnthropicProviderOptions): string {
  if (client) return "Check the key of the client.";
  if (apiKey) return "Check apiKey, and that it may use this model.";
  return usesEnv(baseUrl)
    ? "Set ANTHROPIC_API_KEY to a key that may use this model, or pass apiKey."
    : "Pass this server's key as apiKey: ANTHROPIC_API_KEY is not sent to another baseUrl.";
}

export function secretsOf({ apiKey, baseUrl, client, headers }: AnthropicProviderOptions): (string | undefined)[] {
  const named = secretsIn([
    ...Object.entries(headers ?? {}),
    ...envHeaders("ANTHROPIC_CUSTOM_HEADERS"),
    ...(baseUrl ? new URL(baseUrl).searchParams : []),
  ]);
  const own = [apiKey, client?.apiKey, client?.authToken].filter((each) => typeof each === "string");
  return [...own, readEnv("ANTHROPIC_API_KEY"), readEnv("ANTHROPIC_AUTH_TOKEN"), ...named];
}
