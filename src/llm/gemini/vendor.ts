import { missingDependency } from "../../core/index.js";
import type { Vendor } from "../remote/index.js";
import { authRemedy, defaultApiVersion, findCredentials, secretsOf, usesVertex } from "./endpoint.js";
import { readFailure } from "./failure.js";
import type { GeminiClient, GeminiOptions } from "./options.js";
import { Transport } from "./transport.js";

/** What the provider and the embedder have in common. `open` makes the wire of either. */
export function gemini<Wire>(owner: string, given: GeminiOptions, open: (transport: Transport) => Wire): Vendor<Wire> {
  const options = { ...given };
  const vertex = usesVertex(options);
  return {
    name: "gemini",
    owner,
    authRemedy: authRemedy(options, vertex),
    connect: async () => open(new Transport(options.client ?? (await makeClient(owner, options, vertex)), options)),
    readFailure,
    secrets: () => secretsOf(options),
  };
}

async function makeClient(owner: string, options: GeminiOptions, vertex: boolean): Promise<GeminiClient> {
  let sdk: typeof import("@google/genai");
  try {
    sdk = await import("@google/genai");
  } catch (error) {
    throw missingDependency("@google/genai", owner, error);
  }
  return new sdk.GoogleGenAI({
    ...findCredentials(owner, options, vertex),
    vertexai: vertex,
    httpOptions: { baseUrl: options.baseUrl, apiVersion: defaultApiVersion(options, vertex) },
  });
}
