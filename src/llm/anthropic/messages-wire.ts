import { type ChatCompletionChunk, type ChatMessage, isObject, parseJson } from "../../core/index.js";
import {
  type Chunks,
  failureIn,
  LONGEST_MS,
  toolNames,
  unreadable,
  VendorFailure,
  type Wire,
  type WireOptions,
} from "../remote/index.js";
import { anthropicFailure } from "./failure.js";
import type { AnthropicClient, Settings } from "./options.js";
import { type Reply, type ReplyEvent, ReplyReader } from "./reply-reader.js";
import { continuing, type RequestBody, toRequest } from "./request.js";

interface Answer {
  /** The parsed body or, for a stream, its events. */
  readonly data: unknown;
  readonly response?: Response;
}

/** The Messages API through the SDK's plain `create`. */
export class MessagesWire implements Wire {
  readonly #client: AnthropicClient;
  readonly #settings: Settings;

  constructor(client: AnthropicClient, settings: Settings) {
    this.#client = client;
    this.#settings = settings;
  }

  chat(messages: readonly ChatMessage[], options: WireOptions): Promise<Chunks> {
    return this.#open(messages, options, false);
  }

  stream(messages: readonly ChatMessage[], options: WireOptions): Promise<AsyncIterable<ChatCompletionChunk>> {
    return this.#open(messages, options, true);
  }

  async #open(messages: readonly ChatMessage[], options: WireOptions, stream: boolean) {
    const { model, maxContinuations = 5 } = this.#settings;
    const names = toolNames(messages, options);
    const request = { ...toRequest(messages, options, this.#settings, names), ...(stream && { stream }) };
    const send = (body: RequestBody) => this.#create(body, options.signal);
    const reader = new ReplyReader(model, names);

    async function* chunks(first: Answer): AsyncIterable<ChatCompletionChunk> {
      for (let answer = first, left = maxContinuations; ; left--) {
        const goesOn = () => reader.stopReason === "pause_turn" && left > 0;
        for await (const event of stream ? eventsIn(answer) : [asEvent(answer.data)]) {
          yield* reader.read(event);
          if (!goesOn()) yield* reader.end();
          // A pause is no finish, so nothing else would stop the wait for a body that stays open.
          else if (event.type === "message_stop") break;
        }
        if (!goesOn()) return;
        reader.nextRequest();
        answer = await send(continuing(request, reader.blocks, reader.container));
      }
    }
    return chunks(await send(request));
  }

  async #create(body: RequestBody, signal: AbortSignal): Promise<Answer> {
    const { headers } = this.#settings;
    // fetch would carry x-api-key along to whichever host a redirect names.
    const fetchOptions = { redirect: "manual" };
    // Naming a timeout also stops the SDK from refusing a call that is not streamed for its large `max_tokens`.
    const options = { signal, headers, fetchOptions, maxRetries: 0, timeout: LONGEST_MS, streamIdleTimeout: null };
    const pending = this.#client.messages.create(body as never, options as never);
    // A client wrapped for tracing may give a plain promise.
    const sdk = pending as { withResponse?(): Promise<Answer> };
    return sdk.withResponse ? sdk.withResponse() : { data: await pending };
  }
}

/** The SDK gives a body as text when its content type is not JSON. */
function asEvent(data: unknown): ReplyEvent {
  const body = typeof data === "string" ? parseJson(data) : data;
  if (isObject(body) && body.error) throw new VendorFailure(anthropicFailure(body));
  if (!isObject(body)) throw unreadable(`the body is not a message but ${failureIn(data).text || "empty"}`);
  if (!Array.isArray(body.content) || !body.stop_reason) throw unreadable("it has no content or no stop_reason");
  return { type: "message_start", message: body as Reply };
}

async function* eventsIn({ data, response }: Answer): AsyncIterable<ReplyEvent> {
  const type = response?.headers.get("content-type") ?? "";
  // The SDK finds no events in a page, or in the whole message of a server that does not stream, and says nothing.
  if (response && /html|\bjson/i.test(type)) return yield asEvent(await response.text());
  let empty = true;
  for await (const event of data as AsyncIterable<ReplyEvent>) {
    empty = false;
    yield event;
  }
  if (empty && response && !/event-stream/i.test(type)) throw unreadable("the body is not an event stream");
}
