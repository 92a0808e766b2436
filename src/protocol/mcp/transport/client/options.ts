import type { JsonObject, LlmProvider } from "../../../../core/index.js";

export interface McpClientOptions {
  /** What errors and warnings call the server. The default is its command or its origin. */
  readonly name?: string;
  /** By default, v2 when it is installed and otherwise v1. */
  readonly sdk?: "v1" | "v2";
  /** `auto` asks the server, and prefers 2026. */
  readonly revision?: "auto" | "2025" | "2026";
  /** The longest that a request waits with no progress reported. 60 seconds by default. */
  readonly timeoutMs?: number;
  /** The longest that starting the server and greeting it may take. 60 seconds by default. */
  readonly connectTimeoutMs?: number;
  /** The longest that a call to a 2025 server stays open while its run is paused. One day by default. */
  readonly pauseTimeoutMs?: number;
  /** The provider, or its spec, that answers the server's sampling requests. Without it none is answered. */
  readonly sampling?: LlmProvider | string;
  readonly onListChanged?: (list: "tools" | "resources" | "prompts") => void;
  /** Hears of each tool that is left out of a list. The default is `process.emitWarning`. */
  readonly onWarning?: (message: string) => void;
}

export interface McpStdioClientOptions extends McpClientOptions {
  readonly command: string;
  readonly args?: readonly string[];
  /** Added to the few variables that the child inherits, such as `PATH` and `HOME`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
  readonly stderr?: "inherit" | "ignore";
}

export interface McpHttpClientOptions extends McpClientOptions {
  readonly url: string | URL;
  /** Sent to the origin of `url`, and to no other. */
  readonly headers?: Readonly<Record<string, string>>;
  /** A bearer token. A function is asked before each request. */
  readonly token?: string | (() => string | Promise<string>);
  readonly oauth?: McpOAuthOptions;
  readonly fetch?: typeof fetch;
}

/** A person signs in. */
export interface SignInOptions {
  readonly redirectUrl: string;
  /** Shows `url` to the person, and gives the whole address that their browser was sent back to. */
  authorize(url: URL, options: { readonly signal: AbortSignal }): string | URL | Promise<string | URL>;
  /** With neither this nor `clientMetadataUrl`, the client registers itself. */
  readonly clientId?: string;
  readonly clientSecret?: string;
  readonly clientMetadataUrl?: string;
  readonly scope?: string;
  /** Binds the tokens to a key that this client holds in memory. It needs the v2 SDK. */
  readonly dpop?: boolean;
  /** Keeps the tokens and the registration of this one server between processes. They are secrets. */
  readonly store?: {
    load(): JsonObject | undefined | Promise<JsonObject | undefined>;
    save(credentials: JsonObject): void | Promise<void>;
  };
}

/** The program signs in as itself, with the client credentials grant. */
export type MachineOptions = {
  readonly clientId: string;
  readonly scope?: string;
  /** The one authorization server that may be sent the credentials. */
  readonly issuer?: string;
} & ({ readonly clientSecret: string } | { readonly privateKey: string; readonly algorithm: string });

/** `provider` is an `OAuthClientProvider` of the SDK in use, for any other grant. */
export type McpOAuthOptions = SignInOptions | MachineOptions | { readonly provider: object };
