import { checkConfig } from "../../core/index.js";
import { RemoteProvider, type Vendor } from "../remote/index.js";
import { APIS } from "./api.js";
import { checkDialect } from "./dialect.js";
import type { OpenAICompatProviderOptions } from "./options.js";
import { openaiVendor } from "./vendor.js";
import { OpenAIWire } from "./wire.js";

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
  const { api: name = "chat" } = options;
  checkConfig(Object.hasOwn(APIS, name), `api must be "chat" or "responses", not "${name}".`);
  const api = APIS[name];
  return openaiVendor(options, {
    owner: "OpenAICompatProvider",
    resource: api.resource,
    wire: (resource, host) => new OpenAIWire(api, resource, host, options),
  });
}
