import { isObject, parseJson } from "../../core/index.js";
import { unreadable, VendorFailure } from "../remote/index.js";
import { NO_KEY } from "./endpoint.js";
import { failingOnBareError } from "./event-stream.js";
import { googleFailure } from "./failure.js";
import type { GeminiClient, GeminiOptions } from "./options.js";

export interface HttpExtras {
  readonly headers?: object;
  /** Merged into the body after the SDK has dropped the fields that it does not know. */
  readonly extraBody?: object;
}

/** A client of the SDK, and the settings that make it send once and hide nothing of a failure. */
export class Transport {
  readonly models: GeminiClient["models"];
  readonly model: string;
  readonly vertex: boolean;
  readonly #options: GeminiOptions;
  readonly #ownFetch: typeof fetch | undefined;

  constructor(client: GeminiClient, options: GeminiOptions) {
    this.models = client.models;
    this.model = options.model;
    this.vertex = client.vertexai === true;
    this.#options = options;
    this.#ownFetch = (client as { httpOptions?: { fetch?: typeof fetch } }).httpOptions?.fetch;
  }

  /** Goes in the `config` of each request, where it overrides a user's client too. */
  config(signal: AbortSignal, { headers, extraBody }: HttpExtras = {}) {
    return {
      abortSignal: signal,
      httpOptions: {
        apiVersion: this.#options.apiVersion,
        headers: { ...this.#options.headers, ...headers },
        extraBody,
        retryOptions: { attempts: 1 },
        fetch: this.#fetch,
      },
    };
  }

  /** The SDK keeps no header of a failure, loses the status if the body is not JSON, and reads a page as a cut stream. */
  readonly #fetch = async (url: string, init: RequestInit): Promise<Response> => {
    const sent = new Headers(init.headers);
    if (sent.get("x-goog-api-key") === NO_KEY) sent.delete("x-goog-api-key");
    // A redirect would take the key along: fetch withholds only `authorization` from another host.
    const response = await (this.#ownFetch ?? fetch)(url, { ...init, headers: sent, redirect: "manual" });
    const { ok, status, headers } = response;
    if (!ok) throw new VendorFailure({ ...googleFailure(await response.text().catch(() => ""), headers), status });
    if (/event-stream/i.test(headers.get("content-type") ?? "")) return failingOnBareError(response);

    const text = await response.text();
    const streamed = url.includes("alt=sse");
    if (streamed && /^\s*data:/.test(text)) return failingOnBareError(new Response(text));
    const body = parseJson(text);
    if (isObject(body) && body.error) throw new VendorFailure(googleFailure(text, headers));
    if (isObject(body) && !streamed) return new Response(text, { headers });
    // A gateway that does not stream gives the whole reply, or the list of its events.
    const events: unknown[] = [body].flat();
    if (streamed && events.some((event) => isObject(event) && (event.candidates || event.promptFeedback))) {
      return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
    }
    const what = googleFailure(text).text || "empty";
    throw unreadable(`the body is not a reply from Gemini but ${what}`);
  };
}
