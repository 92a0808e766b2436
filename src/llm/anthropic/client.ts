import { messageOf, missingDependency } from "../../core/index.js";
import { envHeaders, parseAddress, readEnv, VendorFailure } from "../remote/index.js";
import { findCredential, usesEnv } from "./credentials.js";
import type { AnthropicClient, AnthropicProviderOptions } from "./options.js";

export async function makeClient(options: AnthropicProviderOptions): Promise<AnthropicClient> {
  let sdk: typeof import("@anthropic-ai/sdk");
  try {
    sdk = await import("@anthropic-ai/sdk");
  } catch (error) {
    throw missingDependency("@anthropic-ai/sdk", "AnthropicProvider", error);
  }
  const foreign = !usesEnv(options.baseUrl);

  class Anthropic extends sdk.Anthropic {
    protected override _shouldResolveDefaultCredentials(): boolean {
      return !foreign;
    }

    /** Another server may need no key. Otherwise a missing key or a broken profile is an `auth` error. */
    protected override validateHeaders(headers: never): void {
      try {
        if (!foreign) super.validateHeaders(headers);
      } catch (error) {
        const missing = /could not resolve authentication/i.test(messageOf(error));
        throw new VendorFailure({ code: "authentication_error", text: missing ? "none were found" : messageOf(error) });
      }
    }
  }

  const address = options.baseUrl ?? readEnv("ANTHROPIC_BASE_URL");
  const url = address === undefined ? undefined : parseAddress(address, "ANTHROPIC_BASE_URL");
  const credential = findCredential(options);
  return new Anthropic({
    // The SDK adds /v1 itself. With no address, a profile may name one.
    baseURL: url ? url.origin + url.pathname.replace(/(?:\/v1)?\/*$/, "") : null,
    defaultQuery: url && Object.fromEntries(url.searchParams),
    ...credential,
    defaultHeaders: foreign ? foreignHeaders(credential.apiKey) : undefined,
    maxRetries: 0,
    // It would print an event that it cannot parse, content and all.
    ...(!readEnv("ANTHROPIC_LOG") && { logLevel: "off" }),
  });
}

/** `null` removes a header that the SDK would add. Its version 1 has no `x-api-key`, which other servers still read. */
function foreignHeaders(apiKey: string | null): Record<string, string | null> {
  return {
    ...Object.fromEntries(envHeaders("ANTHROPIC_CUSTOM_HEADERS").map(([name]) => [name, null])),
    "x-api-key": apiKey,
  };
}
