import type { ChatCompletionChunk, ChatMessage, ChatOptions } from "../../core/index.js";
import type { Failure, Fields } from "../remote/index.js";
import type { CallContext } from "./messages.js";
import { ReplyReader } from "./reply-reader.js";
import { toRequest } from "./request.js";
import { refusesItems } from "./responses-input.js";
import { ResponsesReader } from "./responses-reader.js";
import { toResponsesRequest } from "./responses-request.js";

/** Turns one reply into chunks. It is given either each event of a stream or, once, the `whole` body. */
export interface Reader {
  read(event: Fields, whole: boolean): Iterable<ChatCompletionChunk>;
  /** The finish chunk as it stands, once the server has finished. It may be asked for after every event. */
  end(): Iterable<ChatCompletionChunk>;
}

/** All that differs between Chat Completions and Responses. */
export interface Api {
  request(messages: readonly ChatMessage[], options: ChatOptions, context: CallContext, stream: boolean): Fields;
  /** `turn` is the number of messages that were sent. */
  reader(context: CallContext, turn: number, options: ChatOptions): Reader;
  /** Whether the server refused what this one history carries back to it. */
  refusesCarried?(failure: Failure): boolean;
}

export const APIS: Readonly<Record<"chat" | "responses", Api>> = {
  chat: {
    request: toRequest,
    reader: (context, turn) => new ReplyReader(context, turn),
  },
  responses: {
    request: toResponsesRequest,
    reader: (context, turn, options) => new ResponsesReader(context, turn, options),
    refusesCarried: refusesItems,
  },
};
