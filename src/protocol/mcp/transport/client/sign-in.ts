import { createHash } from "node:crypto";
import { checkConfig, type JsonObject, randomId, SpineError } from "../../../../core/index.js";
import type { SignInOptions } from "./options.js";
import type { Sdk } from "./sdk.js";

/**
 * The SDK's `OAuthClientProvider`, for the authorization code flow. The SDK discovers, registers and refreshes. When it
 * needs a person it leaves an address here and refuses the request, and `complete` does the rest.
 */
export class SignIn {
  readonly redirectUrl: string;
  readonly clientMetadataUrl: string | undefined;
  readonly clientMetadata: object;
  dpop: (() => object) | undefined;
  readonly #options: SignInOptions;
  /** By challenge, since requests refused together each begin a flow. */
  readonly #verifiers = new Map<string, string>();
  #saved: { client?: JsonObject; tokens?: JsonObject } | undefined;
  #discovery: unknown;
  #wanted: URL | undefined;
  #verifier = "";
  #completing: Promise<boolean> | undefined;

  constructor(options: SignInOptions) {
    this.#options = options;
    this.redirectUrl = options.redirectUrl;
    this.clientMetadataUrl = options.clientMetadataUrl;
    this.clientMetadata = {
      client_name: "spineagent",
      redirect_uris: [options.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      scope: options.scope,
    };
  }

  async load(sdk: Sdk): Promise<void> {
    if (this.#options.dpop && !this.dpop) {
      checkConfig(sdk.dpopSession, "oauth.dpop needs the v2 SDK. Run: npm install @modelcontextprotocol/client");
      const session = await sdk.dpopSession();
      this.dpop = () => session;
    }
    this.#saved ??= (await this.#options.store?.load()) ?? {};
  }

  /** One sign-in serves every request that waits for it. */
  async complete(signal: AbortSignal, finish: (callback: URLSearchParams) => Promise<void>): Promise<boolean> {
    if (this.#wanted) {
      this.#completing ??= this.#ask(this.#wanted, signal)
        .then(finish)
        .then(() => true)
        .finally(() => {
          this.#wanted = this.#completing = undefined;
          this.#verifiers.clear();
        });
    }
    return this.#completing ?? false;
  }

  async #ask(url: URL, signal: AbortSignal): Promise<URLSearchParams> {
    const failed = (why: string) => new SpineError("auth", `The sign-in to the MCP server failed: ${why}`);
    if (!/^https?:$/.test(url.protocol)) throw failed("its sign-in address is not http or https. Tell its operator.");
    this.#verifier = this.#verifiers.get(url.searchParams.get("code_challenge") ?? "") ?? "";
    const back = String(await this.#options.authorize(new URL(url), { signal }));
    const callback = new URL(back, this.redirectUrl).searchParams;
    if (callback.get("state") !== url.searchParams.get("state")) {
      throw failed(
        "the address that authorize() gave is not the answer to this sign-in. Give the whole address, with its state.",
      );
    }
    if (!callback.has("code")) throw failed("access was not granted. Sign in again, and allow it.");
    return callback;
  }

  async #save(changes: { client?: JsonObject; tokens?: JsonObject }): Promise<void> {
    this.#saved = { ...this.#saved, ...changes };
    await this.#options.store?.save(JSON.parse(JSON.stringify(this.#saved)));
  }

  state(): string {
    return randomId();
  }

  clientInformation(): object | undefined {
    const { clientId, clientSecret } = this.#options;
    if (!clientId) return this.#saved?.client;
    // What the SDK saved binds these credentials to the issuer that they were first used with.
    const bound = this.#saved?.client?.client_id === clientId ? this.#saved.client : {};
    return { ...bound, client_id: clientId, client_secret: clientSecret };
  }

  saveClientInformation(client: JsonObject): Promise<void> {
    return this.#save({ client });
  }

  tokens(): JsonObject | undefined {
    return this.#saved?.tokens;
  }

  saveTokens(tokens: JsonObject): Promise<void> {
    return this.#save({ tokens });
  }

  discoveryState(): unknown {
    // It is kept for one sign-in only, so that a move to another authorization server is noticed.
    return this.#completing && this.#discovery;
  }

  saveDiscoveryState(discovery: unknown): void {
    if (!this.#completing) this.#discovery = discovery;
  }

  redirectToAuthorization(url: URL): void {
    this.#wanted = url;
  }

  saveCodeVerifier(verifier: string): void {
    this.#verifiers.set(createHash("sha256").update(verifier).digest("base64url"), verifier);
  }

  codeVerifier(): string {
    return this.#verifier;
  }

  async invalidateCredentials(what: string): Promise<void> {
    if (what === "all" || what === "client") await this.#save({ client: undefined });
    if (what === "all" || what === "tokens") await this.#save({ tokens: undefined });
  }
}
