import { checkConfig, checkSpelling, isObject, SpineError } from "../../../../core/index.js";
import type { Endpoint } from "./endpoint.js";
import type { McpHttpClientOptions, McpOAuthOptions } from "./options.js";
import type { Sdk, Transport } from "./sdk.js";
import { SignIn } from "./sign-in.js";

export function httpEndpoint(options: McpHttpClientOptions): Endpoint {
  checkSpelling(options, ["url", "headers", "token", "oauth", "fetch"]);
  const { token, oauth } = options;
  const url = URL.canParse(String(options.url)) ? new URL(options.url) : undefined;
  checkConfig(
    url && /^https?:$/.test(url.protocol),
    "An http MCP client needs a whole http or https url, such as http://localhost:3000/mcp.",
  );
  checkConfig(
    !url.username && !url.password,
    "The url of an MCP client cannot hold a user or a password. Put them in headers.",
  );
  checkConfig(token === undefined || !oauth, "An http MCP client takes token or oauth, not both.");
  checkConfig(
    token === undefined || typeof token === "function" || (typeof token === "string" && token),
    "The token of an MCP client must be a non-empty string, or a function that gives one.",
  );
  if (oauth) checkOAuth(oauth);
  const fetch = fetchFor(url, options);
  const signIn = oauth && "authorize" in oauth ? new SignIn(oauth) : undefined;
  let authProvider: object | undefined = signIn;
  let latest: { sdk: Sdk; transport: Transport } | undefined;
  return {
    kind: "http",
    label: url.origin,
    async open(sdk) {
      if (oauth && !("authorize" in oauth))
        authProvider ??= "provider" in oauth ? oauth.provider : sdk.machineProvider(oauth);
      await signIn?.load(sdk);
      latest = { sdk, transport: sdk.http(url, { fetch, authProvider }) };
      return latest.transport;
    },
    signIn: async (signal) =>
      (await signIn?.complete(signal, async (callback) => latest?.sdk.finishAuth(latest.transport, callback))) ?? false,
  };
}

function checkOAuth(oauth: McpOAuthOptions): void {
  const given: Record<string, unknown> = isObject(oauth) ? oauth : {};
  const person = typeof given.authorize === "function" && URL.canParse(String(given.redirectUrl));
  const machine =
    !("authorize" in given) && given.clientId && (given.clientSecret || (given.privateKey && given.algorithm));
  checkConfig(
    person || machine || given.provider,
    "oauth needs { redirectUrl, authorize }, { clientId, clientSecret }, { clientId, privateKey, algorithm } or { provider }.",
  );
}

/** The SDK would send its own extra headers to the authorization server as well. */
function fetchFor(server: URL, { headers = {}, token, fetch: send }: McpHttpClientOptions): typeof fetch {
  checkConfig(isObject(headers), "The headers of an MCP client must be an object of strings.");
  const fixed = new Headers();
  for (const [name, value] of Object.entries(headers)) setHeader(fixed, name, value);
  return async (input, init) => {
    const own = new URL(input instanceof Request ? input.url : input).origin === server.origin;
    if (!own) return (send ?? fetch)(input, init);
    const all = new Headers(init?.headers);
    for (const [name, value] of fixed) if (!all.has(name)) all.set(name, value);
    if (token) setHeader(all, "Authorization", `Bearer ${typeof token === "string" ? token : await token()}`);
    // The SDK follows a redirect within the origin. Left to fetch, the headers would go along to any other.
    return (send ?? fetch)(input, { ...init, headers: all, redirect: "manual" });
  };
}

/** The platform's own error quotes the value. */
function setHeader(headers: Headers, name: string, value: unknown): void {
  try {
    if (typeof value !== "string") throw new TypeError("Not a string.");
    headers.set(name, value);
  } catch {
    const shown = name.replace(/[\s:].*/s, "…");
    throw new SpineError(
      "invalid_config",
      `The header "${shown}" cannot be sent. Give it a plain name and one line of text.`,
    );
  }
}
