import { type ChatMessage, Hash, isAppendOnly, ROLES, SpineError, textOf } from "../core/index.js";

const readers = /* @__PURE__ */ new WeakMap<readonly ChatMessage[], HistoryReader>();

export const estimateTokens = (characters: number): number => Math.ceil(characters / 4);

/**
 * Refuses the histories that real providers refuse, and keeps what the offline providers need to know of one.
 * It reads each message of an agent's conversation once, not once a turn.
 */
export class HistoryReader {
  readonly hash = new Hash();
  characters = 0;
  lastUserText = "";
  #count = 0;
  readonly #ids = new Set<string>();
  readonly #unanswered = new Set<string>();

  static read(messages: readonly ChatMessage[]): HistoryReader {
    if (!Array.isArray(messages) || messages.length === 0) throw invalid("it must be an array of at least one message");
    const reader = readers.get(messages) ?? new HistoryReader();
    try {
      for (; reader.#count < messages.length; reader.#count++) reader.#add(messages[reader.#count] as ChatMessage);
      reader.#checkAnswered();
    } catch (error) {
      readers.delete(messages);
      throw error;
    }
    if (isAppendOnly(messages)) readers.set(messages, reader);
    return reader;
  }

  hasCallId(id: string): boolean {
    return this.#ids.has(id);
  }

  #add(message: ChatMessage): void {
    if (!ROLES.includes(message?.role)) {
      throw invalid(`message ${this.#count} needs a role of system, user, assistant or tool`);
    }
    if (message.role !== "tool") this.#checkAnswered();
    else if (!this.#unanswered.delete(message.tool_call_id)) {
      throw invalid(`message ${this.#count} is a result for "${message.tool_call_id}", but no such call awaits one`);
    }
    const text = textOf(message.content);
    this.characters += text.length;
    this.hash.add(message.role).add(Array.isArray(message.content) ? JSON.stringify(message.content) : text);
    if (message.role === "user") this.lastUserText = text;
    if (message.role !== "assistant") return;
    for (const { id, function: call } of message.tool_calls ?? []) {
      if (!id) throw invalid(`a tool call in message ${this.#count} has no id`);
      if (this.#ids.has(id)) throw invalid(`the tool call id "${id}" is used twice`);
      this.#ids.add(id);
      this.#unanswered.add(id);
      this.characters += call.name.length + call.arguments.length;
      this.hash.add(call.name).add(call.arguments);
    }
  }

  #checkAnswered(): void {
    for (const id of this.#unanswered) throw invalid(`the tool call "${id}" has no result straight after it`);
  }
}

function invalid(fault: string): SpineError {
  return new SpineError(
    "invalid_request",
    `A real provider would refuse this history: ${fault}. Keep each call together with its one result.`,
  );
}
