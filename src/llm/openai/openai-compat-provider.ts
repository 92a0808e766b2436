import { checkConfig } from "../../core/index.js";
import { RemoteProvider, type Vendor } from "../remote/index.js";
import { ChatWire } from "./chat-wire.js";
import { makeClient } from "./client.js";
import { checkDialect } from "./dialect.js";
import { authRemedy, secretsOf } from "./endpoint.js";
import { readFailure } from "./failure.js";
import type { OpenAICompatProviderOptions } from "./options.js";

/**
 * OpenAI's Chat Completions API, or any server that speaks it. Needs the package `openai`.
 * With no `baseUrl` it reads `OPENAI_API_KEY` and `OPENAI_BASE_URL`. Another server gets only the `apiKey` given here.
 */
export class OpenAICompatProvider extends RemoteProvider {
  constructor(options: OpenAICompatProviderOptions) {
    super(openai({ ...options }), options);
    checkConfig(
      options.client === undefined || typeof options.client?.chat?.completions?.create === "function",
      'The client of OpenAICompatProvider must be an OpenAI or AzureOpenAI from the package "openai".',
    );
    checkDialect(options.dialect);
  }
}

function openai(options: OpenAICompatProviderOptions): Vendor {
  return {
    name: "openai",
    owner: "OpenAICompatProvider",
    authRemedy: authRemedy(options),
    connect: async () => new ChatWire(options.client ?? (await makeClient(options)), options),
    readFailure,
    secrets: () => secretsOf(options),
  };
}
