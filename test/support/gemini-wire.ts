import { GeminiProvider, type GeminiProviderOptions } from "../../src/llm/gemini/index.js";
import { loopback, type Responder, type Served, sse } from "./loopback.js";

export type WireSchema = Readonly<Record<string, unknown>>;

export interface WirePart {
  readonly text?: string;
  readonly thought?: boolean;
  readonly thoughtSignature?: string;
  readonly functionCall?: { readonly name: string; readonly args?: object; readonly id?: string };
  readonly functionResponse?: {
    readonly name: string;
    readonly id?: string;
    readonly response: Readonly<Record<string, unknown>>;
    readonly parts?: readonly WirePart[];
  };
  readonly inlineData?: { readonly mimeType: string; readonly data: string };
  readonly fileData?: { readonly mimeType?: string; readonly fileUri: string };
  readonly [field: string]: unknown;
}

export interface WireContent {
  readonly role: string;
  readonly parts: readonly WirePart[];
}

export interface WireFunction {
  readonly name: string;
  readonly description?: string;
  readonly parametersJsonSchema?: WireSchema;
  readonly [field: string]: unknown;
}

export interface WireRequest {
  readonly contents: readonly WireContent[];
  readonly systemInstruction?: { readonly parts: readonly WirePart[] };
  readonly tools?: readonly { readonly functionDeclarations?: readonly WireFunction[] }[];
  readonly toolConfig?: {
    readonly functionCallingConfig?: { readonly mode?: string; readonly allowedFunctionNames?: readonly string[] };
  };
  readonly generationConfig?: { readonly responseJsonSchema?: WireSchema; readonly [field: string]: unknown };
  readonly [field: string]: unknown;
}

export const DUMMY_KEY = "dummy-gemini-key-for-loopback";
export const PLACEHOLDER = btoa("context_engineering_is_the_way_to_go");
export const NEWER_MODEL = "gemini-3-flash";
export const OLDER_MODEL = "gemini-2.5-flash";

export const functionsIn = ({ tools = [] }: WireRequest): WireFunction[] =>
  tools.flatMap((tool) => tool.functionDeclarations ?? []);

export function event(parts: readonly WirePart[], finishReason?: string, candidate: object = {}): object {
  const candidates = [{ content: { role: "model", parts }, finishReason, ...candidate }];
  return { candidates, modelVersion: "gemini-test-001", responseId: "response-1" };
}

/** A reply with these parts: whole, or one part to an event when `path` asks for a stream. */
export function reply(path: string, parts: readonly WirePart[], finish = "STOP", candidate: object = {}): Served {
  const usageMetadata = { promptTokenCount: 10, candidatesTokenCount: 5, totalTokenCount: 15 };
  if (!path.includes(":stream")) return { body: { ...event(parts, finish, candidate), usageMetadata } };
  return sse([...parts.map((part) => event([part])), { ...event([{ text: "" }], finish, candidate), usageMetadata }]);
}

export function refusal(code: number, message: string, status = "INVALID_ARGUMENT", details?: object[]): Served {
  return { status: code, body: { error: { code, message, status, details } } };
}

export function providerAt(url: string, options: Partial<GeminiProviderOptions> = {}): GeminiProvider {
  return new GeminiProvider({ model: NEWER_MODEL, baseUrl: url, apiKey: DUMMY_KEY, maxRetries: 0, ...options });
}

/** A loopback server with these responses, and a provider that talks to it and by default does not retry. */
export async function served(responder: Responder<WireRequest>, options: Partial<GeminiProviderOptions> = {}) {
  const server = await loopback(responder);
  return { ...server, provider: providerAt(server.url, options) };
}

/** As `served`, with every request answered by the same parts. */
export const replying = (parts: readonly WirePart[] = [{ text: "ok" }], options: Partial<GeminiProviderOptions> = {}) =>
  served(({ path }) => reply(path, parts), options);
