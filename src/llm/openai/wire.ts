import type { ChatCompletionChunk, ChatMessage } from "../../core/index.js";
import {
  type Chunks,
  fieldsOf,
  progress,
  readApiError,
  toolNames,
  unreadable,
  type Wire,
  type WireOptions,
} from "../remote/index.js";
import { APIS, type Api, type Reader } from "./api.js";
import { originOf } from "./carried.js";
import { type Dialect, guessDialect, lessonIn } from "./dialect.js";
import type { OpenAICompatProviderOptions, Resource } from "./options.js";
import { type Answer, send, wholeBody } from "./send.js";

/** Either API through the SDK's plain `create`. Its stream accumulators fail on what compatible servers send. */
export class OpenAIWire implements Wire {
  readonly #api: Api;
  readonly #resource: Resource;
  readonly #options: OpenAICompatProviderOptions;
  readonly #origin: string;
  #dialect: Dialect;

  constructor(resource: Resource, host: string, options: OpenAICompatProviderOptions) {
    this.#api = APIS[options.api ?? "chat"];
    this.#resource = resource;
    this.#options = options;
    this.#origin = originOf(host, options.model);
    this.#dialect = { ...guessDialect(host, options.model, options.preset), ...options.dialect };
  }

  async chat(messages: readonly ChatMessage[], options: WireOptions): Promise<Chunks> {
    const { data, reader } = await this.#send(messages, options, false);
    return readWhole(data, reader);
  }

  async stream(messages: readonly ChatMessage[], options: WireOptions): Promise<AsyncIterable<ChatCompletionChunk>> {
    const { reader, ...answer } = await this.#send(messages, options, true);
    return readStream(answer, reader);
  }

  /**
   * A request refused for its dialect is sent again in the right one, which later requests then start with. One
   * refused for the reasoning that it carries is sent again without, which says nothing about other conversations.
   */
  async #send(messages: readonly ChatMessage[], options: WireOptions, stream: boolean) {
    const base = { model: this.#options.model, origin: this.#origin, names: toolNames(messages, options) };
    const refused = new Set<string>();
    let dialect = this.#dialect;
    let thisOnce: Partial<Dialect> = {};
    const context = () => ({ ...base, dialect: { ...dialect, ...thisOnce, ...this.#options.dialect } });
    let body = this.#api.request(messages, options, context(), stream);
    while (true) {
      try {
        const answer = await send(this.#resource, body, options.signal, this.#options.headers);
        if (refused.size > 0) this.#dialect = dialect;
        return { ...answer, reader: this.#api.reader(context(), messages.length, options) };
      } catch (error) {
        const failure = readApiError(error);
        const lesson = failure && lessonIn(failure);
        if (failure && this.#api.refusesCarried?.(failure)) thisOnce = { returnReasoning: "never" };
        else if (lesson) dialect = { ...dialect, ...lesson };
        else throw error;
        refused.add(JSON.stringify(body));
        body = this.#api.request(messages, options, context(), stream);
        if (refused.has(JSON.stringify(body))) throw error;
      }
    }
  }
}

function* readWhole(data: unknown, reader: Reader): Iterable<ChatCompletionChunk> {
  yield* reader.read(wholeBody(data, "a completion"), true);
  yield* reader.end();
}

async function* readStream({ data, response }: Answer, reader: Reader): AsyncIterable<ChatCompletionChunk> {
  const type = response?.headers.get("content-type") ?? "";
  // The SDK finds no events in a page, or in the whole completion of a server that does not stream, and says nothing.
  if (response && /html|\bjson/i.test(type)) return yield* readWhole(await response.text(), reader);
  let empty = true;
  for await (const event of data as AsyncIterable<unknown>) {
    empty = false;
    yield progress();
    yield* reader.read(fieldsOf(event), false);
    yield* reader.end();
  }
  if (empty && response && !/event-stream/i.test(type)) {
    throw unreadable("the body is not an event stream");
  }
}
