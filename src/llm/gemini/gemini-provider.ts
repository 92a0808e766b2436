import { RemoteProvider } from "../remote/index.js";
import { checkEndpoint } from "./endpoint.js";
import type { GeminiProviderOptions } from "./options.js";
import { gemini } from "./vendor.js";

/**
 * Gemini, through the Gemini API or Vertex AI. Needs the package `@google/genai`.
 * It reads `GOOGLE_API_KEY` or `GEMINI_API_KEY`, and for a Vertex project uses Google's default credentials.
 * A `baseUrl` that is not Google's gets only the credentials given here.
 */
export class GeminiProvider extends RemoteProvider {
  constructor(options: GeminiProviderOptions) {
    super(
      gemini("GeminiProvider", options, async (transport) => {
        const { GenerateWire } = await import("./generate-wire.js");
        return new GenerateWire(transport);
      }),
      options,
    );
    checkEndpoint("GeminiProvider", options);
  }
}
