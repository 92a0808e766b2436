import {
  type ChatCompletion,
  type ChatMessage,
  type ChatOptions,
  checkConfig,
  isAppendOnly,
  isObject,
  Scope,
  SpineError,
  throwIfAborted,
} from "../core/index.js";
import { HistoryReader } from "./history-reader.js";
import { OfflineProvider } from "./offline-provider.js";
import { offlineCompletion, type ScriptedMessage } from "./offline-reply.js";

/** Text, a message, or an error to fail the call with. */
export type ScriptedReply = string | ScriptedMessage | Error;

export type ScriptFunction = (
  messages: readonly ChatMessage[],
  options: ChatOptions,
) => ScriptedReply | Promise<ScriptedReply>;

/** The replies in order, or one function that answers every request. Only the function works across processes. */
export type Script = readonly (ScriptedReply | ScriptFunction)[] | ScriptFunction;

export interface ScriptedRequest {
  readonly messages: readonly ChatMessage[];
  readonly options: ChatOptions;
}

const REPLY_FIELDS = ["content", "toolCalls", "reasoning", "refusal", "finishReason", "usage"];

/** Answers from a script, and keeps the requests that it was sent. */
export class ScriptedProvider extends OfflineProvider {
  readonly name = "scripted";
  /** The name to give it in `budget.prices`. */
  readonly model: string;
  readonly requests: ScriptedRequest[] = [];
  readonly #script: Script;
  #used = 0;

  constructor(script: Script, { model = "scripted" }: { readonly model?: string } = {}) {
    super();
    checkConfig(
      Array.isArray(script) || typeof script === "function",
      "ScriptedProvider needs an array of replies, or a function (messages, options) => reply.",
    );
    this.model = model;
    this.#script = typeof script === "function" ? script : [...script];
  }

  async chat(messages: readonly ChatMessage[], options: ChatOptions = {}): Promise<ChatCompletion> {
    throwIfAborted(options.signal);
    const history = HistoryReader.read(messages);
    this.requests.push(keep(messages, options));
    const entry = this.#next();
    let reply =
      typeof entry === "function" ? await new Scope().within(options.signal, () => entry(messages, options)) : entry;
    if (reply instanceof Error) throw reply;
    if (typeof reply === "string") reply = { content: reply };
    checkConfig(
      isObject(reply) && Object.keys(reply).every((key) => REPLY_FIELDS.includes(key)),
      `A scripted reply is a string, an error, or an object with only these fields: ${REPLY_FIELDS.join(", ")}.`,
    );
    return offlineCompletion(this.model, history, reply);
  }

  #next(): ScriptedReply | ScriptFunction {
    if (typeof this.#script === "function") return this.#script;
    const entry = this.#script[this.#used++];
    if (entry !== undefined) return entry;
    const { length } = this.#script;
    throw new SpineError(
      "script_exhausted",
      `The script ran out: request ${this.#used} came after its ${length} ${length === 1 ? "reply" : "replies"}. ` +
        "Add a reply, or use the function form.",
      { context: { replies: length } },
    );
  }
}

/** An agent's conversation only grows, so its length is enough to remember: the copy is made when someone looks. */
function keep(messages: readonly ChatMessage[], options: ChatOptions): ScriptedRequest {
  if (!isAppendOnly(messages)) return { messages: [...messages], options };
  const { length } = messages;
  return {
    get messages() {
      return messages.slice(0, length);
    },
    options,
  };
}
