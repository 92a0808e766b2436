import { hashOf, isObject, type JsonObject, parseJson, type ToolCallDelta } from "../../core/index.js";
import { type Fields, fieldsOf, stringOf } from "../remote/index.js";
import type { Carried } from "./carried.js";
import { acceptsCallId, type CallContext } from "./messages.js";

interface Call {
  readonly index: number;
  /** What the server sent, which may be nothing or another call's. */
  readonly givenId: string;
  readonly id: string;
  name: string;
  arguments: string;
  extra?: JsonObject;
}

/** Works out which call each piece belongs to, and numbers the calls from 0 whatever the server's indexes are. */
export class CallReader {
  readonly #context: CallContext;
  readonly #calls: Call[] = [];
  readonly #byIndex = new Map<unknown, Call>();

  constructor(context: CallContext) {
    this.#context = context;
  }

  get count(): number {
    return this.#calls.length;
  }

  /** `whole` says that the piece is a call of its own. `seed` makes an invented id unique in the conversation. */
  read(piece: Fields, whole: boolean, seed: string): ToolCallDelta[] {
    // The vendor has run this one itself.
    if (!piece.function && piece.type && piece.type !== "function") return [];
    const { name: wireName, arguments: given } = fieldsOf(piece.function);
    const id = stringOf(piece.id);
    const name = this.#context.names.fromWire(stringOf(wireName));
    let text = typeof given === "string" ? given : given == null ? "" : JSON.stringify(given);

    const open = whole ? undefined : this.#find(piece.index, id, name, text);
    if (!open && !id && !name && !text) return [];
    const call = open ?? this.#start(id, seed);
    this.#byIndex.set(piece.index, call);
    if (isObject(piece.extra_content)) call.extra = piece.extra_content as JsonObject;
    if (call.arguments === "" && text.trim() === "null") text = "";
    const named = name !== "" && call.name === "";
    call.name ||= name;
    call.arguments += text;
    if (open && !named && !text) return [];
    const start = open ? undefined : ({ id: call.id, type: "function" } as const);
    return [{ index: call.index, ...start, function: { ...(named && { name }), arguments: text } }];
  }

  carried(): Carried {
    const odd = this.#calls.filter(({ id }) => !acceptsCallId(id, this.#context.dialect));
    return {
      ...(this.#calls.some((call) => call.extra) && { call_extras: this.#calls.map((call) => call.extra ?? null) }),
      ...(odd.length > 0 && { call_ids: odd.map((call) => call.id) }),
    };
  }

  /** The call that a piece continues. Some servers give no index, and some give every call the index 0. */
  #find(index: unknown, id: string, name: string, text: string): Call | undefined {
    const atIndex = typeof index === "number" ? this.#byIndex.get(index) : this.#calls.at(-1);
    if (!atIndex) return undefined;
    const call = id && id !== atIndex.givenId ? this.#calls.findLast((each) => each.givenId === id) : atIndex;
    if (!name || !atIndex.name) return call ?? atIndex;
    if (!call || call.name !== name) return undefined;
    // The same name again is a repeat, unless whole arguments are followed by the start of more.
    return text.trimStart().startsWith("{") && isObject(parseJson(call.arguments)) ? undefined : call;
  }

  #start(givenId: string, seed: string): Call {
    const index = this.#calls.length;
    const usable = givenId.trim() !== "" && !this.#calls.some((call) => call.id === givenId);
    const id = usable ? givenId : `c${hashOf(`${seed} ${index}`).hex(8)}`;
    const call = { index, givenId, id, name: "", arguments: "" };
    this.#calls.push(call);
    return call;
  }
}
