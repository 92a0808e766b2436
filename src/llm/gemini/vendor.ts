import type { Vendor } from "../remote/index.js";
import { authRemedy, secretsOf, usesVertex } from "./endpoint.js";
import { readFailure } from "./failure.js";
import type { GeminiOptions } from "./options.js";
import type { Transport } from "./transport.js";

/** What the provider and the embedder have in common. `open` makes the wire of either. */
export function gemini<Wire>(
  owner: string,
  given: GeminiOptions,
  open: (transport: Transport) => Promise<Wire>,
): Vendor<Wire> {
  const options = { ...given };
  const vertex = usesVertex(options);
  return {
    name: "gemini",
    owner,
    authRemedy: authRemedy(options, vertex),
    async connect() {
      const [{ makeClient }, { Transport }] = await Promise.all([import("./client.js"), import("./transport.js")]);
      return open(new Transport(options.client ?? (await makeClient(owner, options, vertex)), options));
    },
    readFailure,
    secrets: () => secretsOf(options),
  };
}
