import {
  type ChatCompletion,
  type ChatCompletionChunk,
  type ChatMessage,
  isObject,
  parseJson,
} from "../../core/index.js";
import { ChunkJoiner } from "../completion.js";
import { VendorFailure, type Wire, type WireOptions } from "../remote/index.js";
import { originOf } from "./carried.js";
import { type Dialect, guessDialect, lessonIn } from "./dialect.js";
import { failureIn, readFailure } from "./failure.js";
import { fieldsOf } from "./loose.js";
import type { OpenAIClient, OpenAICompatProviderOptions } from "./options.js";
import { ReplyReader } from "./reply-reader.js";
import { toolNames, toRequest } from "./request.js";

interface Answer {
  /** The parsed body or, for a stream, its events. */
  readonly data: unknown;
  readonly response?: Response;
}

/** Chat Completions through the SDK's plain `create`. Its stream accumulator fails on what compatible servers send. */
export class ChatWire implements Wire {
  readonly #client: OpenAIClient;
  readonly #options: OpenAICompatProviderOptions;
  readonly #origin: string;
  #dialect: Dialect;

  constructor(client: OpenAIClient, options: OpenAICompatProviderOptions) {
    const host = client.baseURL && URL.canParse(client.baseURL) ? new URL(client.baseURL).hostname : "";
    this.#client = client;
    this.#options = options;
    this.#origin = originOf(host, options.model);
    this.#dialect = { ...guessDialect(host, options.model), ...options.dialect };
  }

  async chat(messages: readonly ChatMessage[], options: WireOptions): Promise<ChatCompletion> {
    const { data, reader } = await this.#send(messages, options, false);
    const joiner = new ChunkJoiner();
    for (const chunk of readWhole(data, reader)) joiner.add(chunk);
    return joiner.finish("openai");
  }

  async stream(messages: readonly ChatMessage[], options: WireOptions): Promise<AsyncIterable<ChatCompletionChunk>> {
    const { reader, ...answer } = await this.#send(messages, options, true);
    return readStream(answer, reader);
  }

  /** A request refused for its dialect is sent again in the right one, which later requests then start with. */
  async #send(messages: readonly ChatMessage[], options: WireOptions, stream: boolean) {
    const base = { model: this.#options.model, origin: this.#origin, names: toolNames(messages, options) };
    const refused = new Set<string>();
    let dialect = this.#dialect;
    let body = toRequest(messages, options, { ...base, dialect }, stream);
    while (true) {
      try {
        const answer = await this.#create(body, options.signal);
        if (refused.size > 0) this.#dialect = dialect;
        return { ...answer, reader: new ReplyReader({ ...base, dialect }, messages.length) };
      } catch (error) {
        const failure = readFailure(error);
        const lesson = failure && lessonIn(failure);
        if (!lesson) throw error;
        refused.add(JSON.stringify(body));
        dialect = { ...dialect, ...lesson, ...this.#options.dialect };
        body = toRequest(messages, options, { ...base, dialect }, stream);
        if (refused.has(JSON.stringify(body))) throw error;
      }
    }
  }

  async #create(body: object, signal: AbortSignal): Promise<Answer> {
    const options = { signal, maxRetries: 0, headers: this.#options.headers };
    const pending = this.#client.chat.completions.create(body as never, options as never);
    // A client wrapped for tracing may give a plain promise.
    const sdk = pending as { withResponse?(): Promise<Answer> };
    return sdk.withResponse ? sdk.withResponse() : { data: await pending };
  }
}

/** The SDK gives a body as text when its content type is not JSON. */
function* readWhole(data: unknown, reader: ReplyReader): Iterable<ChatCompletionChunk> {
  const body = typeof data === "string" ? parseJson(data) : data;
  if (!isObject(body)) {
    const { text } = failureIn(data);
    throw new VendorFailure({ kind: "unreadable", text: `the body is not a completion but ${text || "empty"}` });
  }
  yield* reader.read(body, true);
  yield* reader.end();
}

async function* readStream({ data, response }: Answer, reader: ReplyReader): AsyncIterable<ChatCompletionChunk> {
  const type = response?.headers.get("content-type") ?? "";
  // The SDK finds no events in a page, or in the whole completion of a server that does not stream, and says nothing.
  if (response && /html|\bjson/i.test(type)) return yield* readWhole(await response.text(), reader);
  let empty = true;
  for await (const event of data as AsyncIterable<unknown>) {
    empty = false;
    yield* reader.read(fieldsOf(event), false);
  }
  if (empty && response && !/event-stream/i.test(type)) {
    throw new VendorFailure({ kind: "unreadable", text: "the body is not an event stream" });
  }
  yield* reader.end();
}
