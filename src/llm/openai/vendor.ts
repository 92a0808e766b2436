import { checkConfig } from "../../core/index.js";
import { readApiError, type Vendor } from "../remote/index.js";
import { authRemedy, hostOf, secretsOf } from "./endpoint.js";
import type { OpenAIClient, Resource, ServerOptions } from "./options.js";
import { presetNamed } from "./presets.js";

interface Use<Wire> {
  readonly owner: string;
  /** The part of the client that is called. */
  resource(client: OpenAIClient): Resource | undefined;
  wire(resource: Resource, host: string): Promise<Wire>;
}

/** What the provider and the embedder share: the client, its key, and how its failures read. */
export function openaiVendor<Wire>(options: ServerOptions, { owner, resource, wire }: Use<Wire>): Vendor<Wire> {
  const resourceOf = (client: OpenAIClient) => {
    const found = client && resource(client);
    checkConfig(
      typeof found?.create === "function",
      `The client of ${owner} must be an OpenAI or AzureOpenAI from the package "openai".`,
    );
    return found;
  };
  // A client with an address or a key beside it is refused later, in words that say more.
  if (options.client !== undefined && (options.baseUrl ?? options.apiKey) === undefined) resourceOf(options.client);
  return {
    name: presetNamed(options.preset).name,
    owner,
    authRemedy: authRemedy(options),
    async connect() {
      const { makeClient } = await import("./client.js");
      const client = options.client ?? (await makeClient(options, owner));
      return wire(resourceOf(client), hostOf(client.baseURL));
    },
    readFailure: (thrown) => readApiError(thrown),
    secrets: () => secretsOf(options),
  };
}
