import { checkConfig, checkCount, checkName, checkSpelling, isObject, SpineError } from "../../../../core/index.js";

type HeaderValues = Readonly<Record<string, string>>;

export interface HttpOptions {
  readonly url?: string | URL;
  /** A function is called for each request, so that it can renew a token. */
  readonly headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>);
  readonly name?: string;
  readonly timeoutMs?: number;
  readonly maxResponseBytes?: number;
  /** Origins that get `headers`, besides that of `url`. */
  readonly trustedOrigins?: readonly string[];
}

export interface Settings {
  readonly url: URL;
  readonly name: string | undefined;
  readonly timeoutMs: number;
  readonly maxResponseBytes: number;
  readonly trustedOrigins: readonly string[];
  headers(): Promise<Headers>;
}

const OPTIONS = ["url", "headers", "name", "timeoutMs", "maxResponseBytes", "trustedOrigins"];
const BEARER = 'headers: { authorization: "Bearer …" }';

export function readSettings(options: HttpOptions): Settings {
  checkSpelling(options, OPTIONS, { token: BEARER, apiKey: BEARER, timeout: "timeoutMs", baseUrl: "url" });
  const { headers = {}, name, timeoutMs = 600_000, maxResponseBytes = 32 * 2 ** 20, trustedOrigins = [] } = options;
  const url = httpUrl(options.url);
  checkConfig(url, 'An A2A peer needs an http or https url, as in a2aAgents.make("http", { url: "https://…" }).');
  checkConfig(!url.username && !url.password, "The url of an A2A peer cannot hold credentials. Put them in headers.");
  checkConfig(
    Array.isArray(trustedOrigins) && trustedOrigins.every((origin) => httpUrl(origin)),
    'trustedOrigins must be an array of origins, such as ["https://agents.example.com"].',
  );
  if (typeof headers !== "function") toHeaders(headers);
  return {
    url,
    name: name === undefined ? undefined : checkName(name, "An A2A peer"),
    timeoutMs: checkCount(timeoutMs, "timeoutMs", 1),
    maxResponseBytes: checkCount(maxResponseBytes, "maxResponseBytes", 1),
    trustedOrigins: [url, ...trustedOrigins].map((origin) => new URL(origin).origin),
    headers: async () => toHeaders(typeof headers === "function" ? await headers() : headers),
  };
}

export function httpUrl(given: unknown, base?: URL): URL | undefined {
  const text = given instanceof URL ? given.href : given;
  if (typeof text !== "string" || !URL.canParse(text, base?.href)) return undefined;
  const url = new URL(text, base);
  return url.protocol === "http:" || url.protocol === "https:" ? url : undefined;
}

function toHeaders(values: HeaderValues): Headers {
  const rule = "The headers of an A2A peer must be an object of strings, each one line of Latin-1 text.";
  checkConfig(isObject(values) && Object.values(values).every((value) => typeof value === "string"), rule);
  try {
    return new Headers(values);
  } catch {
    // The platform's error quotes the value.
    throw new SpineError("invalid_config", rule);
  }
}
