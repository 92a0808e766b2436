import { checkConfig, checkCount, checkSpelling } from "../../core/index.js";
import { RemoteProvider, type Vendor } from "../remote/index.js";
import { authRemedy, secretsOf } from "./credentials.js";
import { readFailure } from "./failure.js";
import type { AnthropicProviderOptions, Settings } from "./options.js";

/**
 * Claude, through Anthropic's Messages API. Needs the package `@anthropic-ai/sdk`.
 * With no `baseUrl` it reads `ANTHROPIC_API_KEY`, `ANTHROPIC_AUTH_TOKEN` or the SDK's profile, and
 * `ANTHROPIC_BASE_URL`. Another server gets only the `apiKey` given here.
 */
export class AnthropicProvider extends RemoteProvider {
  constructor(options: AnthropicProviderOptions = {}) {
    // The SDK spells it baseURL, and ignoring that would send the key to the wrong server.
    checkSpelling(options, ["baseUrl", "apiKey", "promptCaching", "maxContinuations"]);
    const settings = { ...options, model: options.model ?? "claude-opus-4-8" };
    super(anthropic(settings), settings);
    checkConfig(
      options.client === undefined || typeof options.client?.messages?.create === "function",
      'The client of AnthropicProvider must be an Anthropic from the package "@anthropic-ai/sdk".',
    );
    checkConfig(typeof (options.promptCaching ?? false) === "boolean", "promptCaching must be true or false.");
    if (options.maxContinuations !== undefined) checkCount(options.maxContinuations, "maxContinuations", 0);
  }
}

function anthropic(settings: Settings): Vendor {
  return {
    name: "anthropic",
    owner: "AnthropicProvider",
    authRemedy: authRemedy(settings),
    async connect() {
      const [{ makeClient }, { MessagesWire }] = await Promise.all([
        import("./client.js"),
        import("./messages-wire.js"),
      ]);
      return new MessagesWire(settings.client ?? (await makeClient(settings)), settings);
    },
    readFailure,
    secrets: () => secretsOf(settings),
  };
}
