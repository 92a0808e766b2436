import { RemoteProvider } from "../remote/index.js";
import type { CohereProviderOptions } from "./options.js";
import { cohere } from "./vendor.js";

/**
 * Cohere's Chat API, version 2. Needs the package `cohere-ai`.
 * With no `baseUrl` it reads `CO_API_KEY`. Another server gets only the `apiKey` given here.
 * `providerOptions` takes the SDK's names (`citationOptions`) or the wire's (`citation_options`).
 */
export class CohereProvider extends RemoteProvider {
  constructor(options: CohereProviderOptions) {
    const own = { ...options };
    super(
      cohere("CohereProvider", own, async (client, requestOptions) => {
        const { chatWire } = await import("./chat-wire.js");
        return chatWire(client, own.model, requestOptions);
      }),
      options,
    );
  }
}
