import { checkConfig, isObject, SpineError } from "../../core/index.js";
import { readEnv, secretsIn } from "../remote/index.js";
import type { GeminiOptions, VertexOptions } from "./options.js";

/** Given to the SDK for a server that needs no key: left without one, it would look for the user's credentials. */
export const NO_KEY = "no-key";

const GOOGLE_HOST = /^(?:generativelanguage|(?:[a-z\d-]+-)?aiplatform(?:\.[a-z]+\.rep)?)(?:\.mtls)?\.googleapis\.com$/;

/** The part of the SDK's options that says who is calling. */
interface Credentials extends VertexOptions {
  readonly apiKey?: string;
}

/** Whoever sets `GOOGLE_GEMINI_BASE_URL` means the credentials for that server. A `baseUrl` in code does not. */
function usesEnv(baseUrl: string | undefined): boolean {
  if (baseUrl === undefined) return true;
  const url = URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  return url?.protocol === "https:" && GOOGLE_HOST.test(url.hostname);
}

export function usesVertex({ client, vertex, baseUrl, apiKey }: Partial<GeminiOptions>): boolean {
  if (client) return client.vertexai === true;
  if (vertex !== undefined || baseUrl !== undefined || apiKey) return Boolean(vertex);
  return /^(?:true|1)$/i.test(readEnv("GOOGLE_GENAI_USE_ENTERPRISE") ?? readEnv("GOOGLE_GENAI_USE_VERTEXAI") ?? "");
}

export function checkEndpoint(owner: string, options: GeminiOptions): void {
  const { client, vertex, baseUrl } = options;
  // The SDK's names for it. Unnoticed, they would send the prompt to the other backend.
  const stray = ["vertexai", "enterprise", "project", "location"].find((name) => name in options);
  checkConfig(!stray, `${owner} has no option "${stray}". For Vertex AI, pass vertex: { project, location }.`);
  checkConfig(
    client === undefined || isObject(client?.models),
    `The client of ${owner} must be a GoogleGenAI from the package "@google/genai".`,
  );
  checkConfig(
    vertex === undefined || typeof vertex === "boolean" || isObject(vertex),
    `The vertex option of ${owner} must be true or { project, location }.`,
  );
  checkConfig(
    !client || vertex === undefined,
    `${owner} was given a client, which has its own backend. Set vertexai on the client instead of vertex.`,
  );
  checkConfig(
    !/[?#]/.test(baseUrl ?? ""),
    `The baseUrl of ${owner} cannot have a query: the SDK adds a path to it. Use apiKey or headers instead.`,
  );
}

/** With no `apiKey` in the result the SDK uses `googleAuthOptions`, or else Google's default credentials. */
export function findCredentials(owner: string, options: GeminiOptions, vertex: boolean): Credentials {
  const given = options.apiKey?.trim() || undefined;
  const trusted = usesEnv(options.baseUrl);
  const envKey = trusted ? (readEnv("GOOGLE_API_KEY") ?? readEnv("GEMINI_API_KEY")) : NO_KEY;
  if (!vertex) {
    return { apiKey: given ?? envKey ?? missing(`${owner} has no API key. Set GEMINI_API_KEY or pass apiKey.`) };
  }

  const settings: VertexOptions = typeof options.vertex === "object" ? options.vertex : {};
  const project = settings.project || (given ? undefined : readEnv("GOOGLE_CLOUD_PROJECT"));
  const location = settings.location || readEnv("GOOGLE_CLOUD_LOCATION") || "global";
  // It becomes part of the host name that the credentials go to.
  checkConfig(/^[a-z\d-]+$/.test(location), `The Vertex location of ${owner} must be a name such as "us-central1".`);
  const place = project ? { project, location } : undefined;
  if (given) return { ...place, apiKey: given };

  const auth: Record<string, unknown> = { ...settings.googleAuthOptions };
  const explicit = Boolean(auth.authClient || auth.credentials || auth.keyFile || auth.keyFilename);
  if (place) return trusted || explicit ? { ...place, googleAuthOptions: auth } : { ...place, apiKey: NO_KEY };
  if (envKey && !explicit) return { apiKey: envKey };
  return missing(
    `${owner} has no Vertex project. Pass vertex: { project }, set GOOGLE_CLOUD_PROJECT, or pass an express key as apiKey.`,
  );
}

function missing(message: string): never {
  throw new SpineError("auth", message, { context: { provider: "gemini" } });
}

/** The SDK's majors have different defaults, and new fields reach the beta first. */
export function defaultApiVersion({ baseUrl = "" }: GeminiOptions, vertex: boolean): string {
  if (/\/v\d+(?:(?:alpha|beta)\d*)?\/?$/.test(baseUrl)) return "";
  const named = readEnv("GOOGLE_GENAI_API_VERSION") ?? "beta";
  if (named !== "beta") return named;
  return vertex ? "v1beta1" : "v1beta";
}

export function authRemedy({ client, baseUrl, apiKey }: Partial<GeminiOptions>, vertex: boolean): string {
  if (client) return "Check the credentials of the client.";
  if (apiKey) return "Check apiKey, and that it may use this model.";
  if (!usesEnv(baseUrl)) {
    return "Pass this server's key as apiKey: Google's variables and default credentials are not sent to another baseUrl.";
  }
  return vertex
    ? "Run `gcloud auth application-default login` or pass an express key as apiKey, and check access to the project."
    : "Check GEMINI_API_KEY, or GOOGLE_API_KEY, which comes first, and that it may use this model.";
}

export function secretsOf({ apiKey, client, headers }: GeminiOptions): (string | undefined)[] {
  const clientKey = (client as { apiKey?: unknown } | undefined)?.apiKey;
  const inHeaders = secretsIn(Object.entries(headers ?? {}));
  const inEnv = [readEnv("GOOGLE_API_KEY"), readEnv("GEMINI_API_KEY")];
  return [apiKey, typeof clientKey === "string" ? clientKey : undefined, ...inEnv, ...inHeaders];
}
