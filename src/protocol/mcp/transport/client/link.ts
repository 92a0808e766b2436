import { isSpineError, Scope, SpineError } from "../../../../core/index.js";
import { Connection, type ConnectionSetup } from "./connection.js";
import type { Endpoint } from "./endpoint.js";
import { failure } from "./failures.js";
import type { Sdk } from "./sdk.js";

/** One to get in, and one for wider scopes. A server that wants more will never be content. */
const MAX_SIGN_INS = 2;

/** Keeps one connection to a server: made on first use, and made again for the next request once it is lost. */
export class Link {
  readonly life = new Scope();
  readonly #endpoint: Endpoint;
  readonly #setup: ConnectionSetup;
  readonly #loadSdk: () => Promise<Sdk>;
  /** Replaced connections whose requests still wait for their answers. */
  readonly #draining = new Set<Connection>();
  #connection: Connection | undefined;
  #connecting: Promise<Connection> | undefined;

  constructor(endpoint: Endpoint, setup: ConnectionSetup, loadSdk: () => Promise<Sdk>) {
    this.#endpoint = endpoint;
    this.#setup = setup;
    this.#loadSdk = loadSdk;
  }

  /** `work` is repeated only if the server turned it away at the door: for its credentials, or for its session. */
  use<T>(
    signal: AbortSignal | undefined,
    work: (connection: Connection, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    return this.life.within(signal, async (scope) => {
      for (let signIns = 0, renewals = 0; ; ) {
        try {
          const connection = await this.#connected();
          if (scope.reason) throw scope.reason;
          return await work(connection, scope.signal);
        } catch (error) {
          if (!isSpineError(error) || scope.reason) throw error;
          if (error.context.expired && renewals++ === 0) continue;
          if (error.code !== "auth" || signIns++ === MAX_SIGN_INS || !(await this.#signIn())) throw error;
        }
      }
    });
  }

  async close(): Promise<void> {
    const reason = new SpineError("closed", "This MCP client is closed. Make a new one.");
    this.life.cancel(reason);
    await Promise.all([this.#connection, ...this.#draining].map((connection) => connection?.close(reason)));
  }

  async #signIn(): Promise<boolean | undefined> {
    try {
      return await this.#endpoint.signIn?.(this.life.signal);
    } catch (thrown) {
      throw failure(thrown, this.#setup.server, await this.#loadSdk());
    }
  }

  async #connected(): Promise<Connection> {
    if (!this.#connecting && this.#connection?.isLost === false) return this.#connection;
    this.#connecting ??= this.#connect().finally(() => {
      this.#connecting = undefined;
    });
    return this.#connecting;
  }

  async #connect(revision = this.#setup.revision): Promise<Connection> {
    const sdk = await this.#loadSdk();
    for (const old of this.#draining) if (!old.isDraining) this.#draining.delete(old);
    if (this.#connection?.isDraining) this.#draining.add(this.#connection);
    // The last child is gone before the next one starts.
    else await this.#connection?.close(new SpineError("connection_lost", "The connection was replaced."));
    const transport = await this.#endpoint.open(sdk);
    if (this.life.reason) throw this.life.reason;
    const connection = new Connection(sdk, transport, this.#endpoint.kind, { ...this.#setup, revision });
    this.#connection = connection;
    try {
      await connection.connect();
      return connection;
    } catch (error) {
      // Some older servers exit when asked which revisions they speak.
      if (revision === "auto" && sdk.negotiates && isSpineError(error) && error.context.ending)
        return this.#connect("2025");
      throw error;
    }
  }
}
