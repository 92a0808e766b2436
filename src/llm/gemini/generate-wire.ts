import type { ChatCompletionChunk, ChatMessage } from "../../core/index.js";
import { type Chunks, fieldsOf, VendorFailure, type Wire, type WireOptions } from "../remote/index.js";
import { ReplyReader } from "./reply-reader.js";
import { toRequest } from "./request.js";
import { type Target, targetOf } from "./target.js";
import type { Transport } from "./transport.js";

const NO_JSON_MODE = /response mime type.*unsupported|controlled generation is not supported|JSON mode is not enabled/i;

/** `generateContent` and its streamed form. */
export class GenerateWire implements Wire {
  readonly #transport: Transport;
  #target: Target;

  constructor(transport: Transport) {
    this.#transport = transport;
    this.#target = targetOf(transport.model, transport.vertex);
  }

  async chat(messages: readonly ChatMessage[], options: WireOptions): Promise<Chunks> {
    const { models } = this.#transport;
    const { reply, reader } = await this.#send(messages, options, (request) => models.generateContent(request));
    return readWhole(reply, reader);
  }

  async stream(messages: readonly ChatMessage[], options: WireOptions): Promise<AsyncIterable<ChatCompletionChunk>> {
    const { models } = this.#transport;
    const { reply, reader } = await this.#send(messages, options, (request) => models.generateContentStream(request));
    return readStream(reply, reader);
  }

  /** An alias or a tuned model does not say whether it has JSON mode beside tools, but its refusal does. */
  async #send<Reply>(
    messages: readonly ChatMessage[],
    options: WireOptions,
    post: (request: never) => PromiseLike<Reply>,
    jsonMode = true,
  ): Promise<{ reply: Reply; reader: ReplyReader }> {
    const target = this.#target;
    const { contents, config, extras, context } = toRequest(messages, options, target, jsonMode);
    const automatic = { automaticContinuation: false, automaticFunctionCalling: { disable: true } };
    const settings = { ...config, ...automatic, ...this.#transport.config(options.signal, extras) };
    try {
      const reply = await post({ model: target.model, contents, config: settings } as never);
      return { reply, reader: new ReplyReader(context) };
    } catch (error) {
      const refused = error instanceof VendorFailure && NO_JSON_MODE.test(error.failure.text);
      if (!refused || !config.responseMimeType) throw error;
      this.#target = { ...target, jsonWithTools: false };
      return this.#send(messages, options, post, false);
    }
  }
}

function* readWhole(reply: unknown, reader: ReplyReader): Iterable<ChatCompletionChunk> {
  yield* reader.read(fieldsOf(reply), true);
  yield* reader.end();
}

async function* readStream(events: AsyncIterable<unknown>, reader: ReplyReader): AsyncIterable<ChatCompletionChunk> {
  for await (const event of events) {
    yield* reader.read(fieldsOf(event), false);
    yield* reader.end();
  }
}
