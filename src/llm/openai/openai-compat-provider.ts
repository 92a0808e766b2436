import { checkConfig } from "../../core/index.js";
import { RemoteProvider, type Vendor } from "../remote/index.js";
import { checkDialect } from "./dialect.js";
import type { OpenAICompatProviderOptions } from "./options.js";
import { openaiVendor } from "./vendor.js";

/**
 * OpenAI's Chat Completions or Responses API, or any server that speaks one. Needs the package `openai`.
 * With no `baseUrl` it reads `OPENAI_API_KEY` and `OPENAI_BASE_URL`, or the variables of its `preset`. Another server
 * gets only the `apiKey` given here.
 */
export class OpenAICompatProvider extends RemoteProvider {
  constructor(options: OpenAICompatProviderOptions) {
    super(vendor({ ...options }), options);
    checkDialect(options.dialect);
  }
}

function vendor(options: OpenAICompatProviderOptions): Vendor {
  const { api = "chat" } = options;
  checkConfig(api === "chat" || api === "responses", `api must be "chat" or "responses", not "${api}".`);
  return openaiVendor(options, {
    owner: "OpenAICompatProvider",
    resource: (client) => (api === "chat" ? client.chat?.completions : client.responses),
    async wire(resource, host) {
      const { OpenAIWire } = await import("./wire.js");
      return new OpenAIWire(resource, host, options);
    },
  });
}
