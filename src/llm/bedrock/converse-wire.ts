import type { ConverseStreamOutput } from "@aws-sdk/client-bedrock-runtime";
import type { ChatCompletionChunk, ChatMessage } from "../../core/index.js";
import { type Chunks, toolNames, type Wire, type WireOptions } from "../remote/index.js";
import { type Abilities, guessAbilities, lessonIn, makerOf } from "./abilities.js";
import { readFailure, wasAccepted } from "./failure.js";
import type { BedrockConverseProviderOptions } from "./options.js";
import { ReplyReader } from "./reply-reader.js";
import { type Request, toRequest } from "./request.js";
import type { Runtime } from "./runtime.js";
import { eventsOf } from "./whole-reply.js";

type Events = Iterable<ConverseStreamOutput> | AsyncIterable<ConverseStreamOutput>;

export class ConverseWire implements Wire {
  readonly #runtime: Runtime;
  readonly #model: string;
  readonly #origin: string;
  readonly #caching: boolean;
  #abilities: Abilities;

  constructor(runtime: Runtime, { model, baseModel = model, promptCaching }: BedrockConverseProviderOptions) {
    this.#runtime = runtime;
    this.#model = model;
    this.#origin = makerOf(baseModel) ?? baseModel.slice(baseModel.lastIndexOf("/") + 1);
    this.#caching = promptCaching === true;
    this.#abilities = guessAbilities(baseModel);
  }

  chat(messages: readonly ChatMessage[], options: WireOptions): Promise<Chunks> {
    return this.#ask(messages, options, false);
  }

  stream(messages: readonly ChatMessage[], options: WireOptions): Promise<AsyncIterable<ChatCompletionChunk>> {
    return this.#ask(messages, options, true);
  }

  /** A request refused for something that the model lacks is sent again without it, as later requests then are. */
  async #ask(messages: readonly ChatMessage[], options: WireOptions, stream: boolean) {
    const base = { model: this.#model, origin: this.#origin, names: toolNames(messages, options) };
    const plan = (abilities: Abilities) => {
      const context = { ...base, abilities };
      const request = toRequest(messages, options, context, this.#caching);
      return { context, request, streamed: stream && (abilities.streamedTools || !request.input.toolConfig) };
    };
    const keyOf = ({ request, streamed }: typeof next) => JSON.stringify([request, streamed]);
    const refused = new Set<string>();
    let next = plan(this.#abilities);
    while (true) {
      const { context, request, streamed } = next;
      try {
        const { id, events } = await this.#send(request, streamed, options.signal);
        // Whether Claude may think depends on the history, not on the model.
        if (refused.size > 0) this.#abilities = { ...context.abilities, thinking: true };
        return readEvents(events, new ReplyReader(context, id, request.unwrap));
      } catch (error) {
        const failure = readFailure(error);
        const lesson = failure && lessonIn(failure);
        // The SDK reads the first event before it resolves, so a stream can break off here too.
        if (!lesson && streamed && wasAccepted(error)) return failing(error);
        if (!lesson) throw error;
        refused.add(keyOf(next));
        next = plan({ ...context.abilities, ...lesson });
        if (refused.has(keyOf(next))) throw error;
      }
    }
  }

  async #send({ input }: Request, streamed: boolean, signal: AbortSignal): Promise<{ id?: string; events: Events }> {
    if (streamed) {
      const { $metadata, stream = [] } = await this.#runtime.converseStream(input, signal);
      return { id: $metadata?.requestId, events: stream };
    }
    const reply = await this.#runtime.converse(input, signal);
    return { id: reply.$metadata?.requestId, events: eventsOf(reply) };
  }
}

async function* readEvents(events: Events, reader: ReplyReader): AsyncIterable<ChatCompletionChunk> {
  for await (const event of events) {
    yield* reader.read(event);
    yield* reader.end();
  }
}

function failing(error: unknown): AsyncIterable<never> {
  return { [Symbol.asyncIterator]: () => ({ next: () => Promise.reject(error) }) };
}
