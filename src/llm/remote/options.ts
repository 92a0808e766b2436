import { checkConfig, checkCount, checkSpelling } from "../../core/index.js";

export interface RemoteProviderOptions<Client = unknown> {
  readonly model: string;
  /** The address of the API. The vendor's key variable is not read for an address that is not the vendor's. */
  readonly baseUrl?: string;
  readonly apiKey?: string;
  /** How often a failure that may pass is tried again. 2 by default. */
  readonly maxRetries?: number;
  /** The longest wait for a whole reply or, in a stream, for its next piece. Ten minutes by default. */
  readonly timeoutMs?: number;
  /** A client of the vendor's SDK that you made yourself. It brings its own address and key. */
  readonly client?: Client;
}

/** An address that went unnoticed would send the key and the prompt to the default one. */
const OTHER_NAMES = { endpoint: "baseUrl", host: "baseUrl", url: "baseUrl", timeout: "timeoutMs", token: "apiKey" };

/** Refuses mistakes in setup. No message repeats the key or the address: either may hold a secret. */
export function checkOptions(owner: string, name: string, options: RemoteProviderOptions | undefined): void {
  checkSpelling(options ?? {}, ["model", "baseUrl", "apiKey", "maxRetries", "timeoutMs", "client"], OTHER_NAMES);
  const { model, baseUrl, apiKey, maxRetries, timeoutMs, client } = options ?? {};
  checkConfig(
    typeof model === "string" && model.trim() !== "",
    `${owner} needs a model. Pass { model: "<model>" }, or name it in the spec: "${name}:<model>".`,
  );
  checkConfig(apiKey === undefined || typeof apiKey === "string", `The apiKey of ${owner} must be a string.`);
  checkConfig(
    client === undefined || (baseUrl === undefined && apiKey === undefined),
    `${owner} was given a client, which has its own address and key. Set baseUrl and apiKey on the client instead.`,
  );
  if (baseUrl !== undefined) parseAddress(baseUrl, `The baseUrl of ${owner}`);
  if (maxRetries !== undefined) checkCount(maxRetries, "maxRetries", 0);
  if (timeoutMs !== undefined) checkCount(timeoutMs, "timeoutMs", 1);
}

export function parseAddress(address: string, what: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  checkConfig(
    url?.protocol === "http:" || url?.protocol === "https:",
    `${what} must be an address that starts with http:// or https://.`,
  );
  checkConfig(!url.username && !url.password, `${what} must not hold a user name or password. Pass apiKey instead.`);
  return url;
}
