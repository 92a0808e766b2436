import { missingDependency } from "../../core/index.js";
import { defaultApiVersion, findCredentials } from "./endpoint.js";
import type { GeminiClient, GeminiOptions } from "./options.js";

export async function makeClient(owner: string, options: GeminiOptions, vertex: boolean): Promise<GeminiClient> {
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
