import type { Sdk, Transport } from "./sdk.js";

/** Where a server is, and how to reach it. It outlives any one connection. */
export interface Endpoint {
  readonly kind: "stdio" | "http";
  /** Names the server in errors, so it holds no argument, path or query. */
  readonly label: string;
  open(sdk: Sdk): Promise<Transport>;
  /** Completes the sign-in that a refused request began. False if it began none. */
  signIn?(signal: AbortSignal): Promise<boolean>;
}
