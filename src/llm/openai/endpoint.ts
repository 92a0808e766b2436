import { checkConfig, SpineError } from "../../core/index.js";
import { envHeaders, parseAddress, readEnv, secretsIn } from "../remote/index.js";
import type { ServerOptions } from "./options.js";
import { presetNamed } from "./presets.js";

/** Where requests go, and the credentials that may go with them. */
export interface Endpoint {
  readonly url: URL;
  readonly apiKey: string | undefined;
  /** Whether the `OPENAI_*` variables are meant for this server. */
  readonly usesEnv: boolean;
  /** Whether the key goes in Azure's `api-key` header too. */
  readonly azure: boolean;
}

export const isOpenAIHost = (host: string): boolean => /(?:^|\.)api\.openai\.com$/.test(host);
export const isAzureHost = (host: string): boolean => /\.azure\.(?:com|us|cn)$/.test(host);

const urlOf = (address: string | undefined) => (address && URL.canParse(address) ? new URL(address) : undefined);

export const hostOf = (address: string | undefined): string => urlOf(address)?.hostname ?? "";

/** Whoever sets an address variable means the key variable for that server. A `baseUrl` in code says no such thing. */
function readsKeyVariable({ preset, baseUrl }: ServerOptions): boolean {
  const { keyHosts, local } = presetNamed(preset);
  if (!keyHosts) return true;
  if (baseUrl === undefined) return !local;
  const url = urlOf(baseUrl);
  // Each Azure resource has an owner and a key of its own.
  const resource = preset === "azure" ? urlOf(readEnv("AZURE_OPENAI_ENDPOINT")) : undefined;
  if (resource) return url?.origin === resource.origin;
  return url?.protocol === "https:" && keyHosts.test(url.hostname);
}

function findAddress({ preset, baseUrl }: ServerOptions): URL {
  const { name, address: usual, addressVariable } = presetNamed(preset);
  const address = baseUrl ?? (addressVariable && readEnv(addressVariable)) ?? usual;
  checkConfig(address, `The provider "${name}" has no address. Set ${addressVariable} or pass baseUrl.`);
  const url = parseAddress(address, addressVariable ?? "baseUrl");
  // Azure's portal shows the address of the resource, not that of its API.
  if (name === "azure" && /^\/(?:openai\/?)?$/.test(url.pathname)) url.pathname = "/openai/v1";
  return url;
}

export function findEndpoint(options: ServerOptions): Endpoint {
  const { name, keyVariable, local } = presetNamed(options.preset);
  const url = findAddress(options);
  const reads = readsKeyVariable(options);
  const apiKey = options.apiKey?.trim() || (reads ? readEnv(keyVariable) : undefined);
  if (reads && !apiKey && !local) {
    throw new SpineError(
      "auth",
      `The provider "${name}" has no API key. Set ${keyVariable} or pass apiKey. ` +
        "For a server that needs none, pass baseUrl.",
      { context: { provider: name, variable: keyVariable } },
    );
  }
  return { url, apiKey, usesEnv: reads && name === "openai", azure: name === "azure" || isAzureHost(url.hostname) };
}

export function authRemedy(options: ServerOptions): string {
  if (options.client) return "Check the key of the client.";
  if (options.apiKey) return "Check apiKey, and that it may use this model.";
  const { keyVariable } = presetNamed(options.preset);
  return readsKeyVariable(options)
    ? `Check ${keyVariable}, and that it may use this model.`
    : `Pass this server's key as apiKey: ${keyVariable} is not sent to another baseUrl.`;
}

export function secretsOf({ apiKey, baseUrl, client, headers, preset }: ServerOptions): (string | undefined)[] {
  const { keyVariable, addressVariable } = presetNamed(preset);
  const query = urlOf(baseUrl ?? (addressVariable && readEnv(addressVariable)))?.searchParams ?? [];
  const named = secretsIn([...Object.entries(headers ?? {}), ...envHeaders("OPENAI_CUSTOM_HEADERS"), ...query]);
  return [apiKey, readEnv(keyVariable), typeof client?.apiKey === "string" ? client.apiKey : undefined, ...named];
}
