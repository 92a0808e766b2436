import type { ChatMessage, Task, ToolMessage } from "./messages.js";

/** A tool call of the turn in progress. */
export interface OpenCall {
  readonly id: string;
  /** Whether the tool's own code has begun. */
  entered: boolean;
  reply?: ToolMessage;
}

export const OUTCOME_UNKNOWN = "This call was stopped before it returned, so its outcome is unknown.";

/** What a step has said and heard so far. It can be read as a valid history at any moment, even in mid-turn. */
export class Transcript {
  readonly task: Task;
  readonly history: readonly ChatMessage[];
  readonly messages: ChatMessage[];
  /** The text of the last finished message, and of the one that is streaming now. */
  output = "";
  partial = "";
  openCalls: readonly OpenCall[] | undefined;
  /** The step that this one was handed off to. Its messages follow these. */
  successor: { readonly transcript: Transcript } | undefined;
  /** The latest nested step, and the output of those before it. Their text stands in while this step has none. */
  #nested: { readonly transcript: Transcript } | undefined;
  #nestedOutput = "";

  /** After a handoff the task is already in `history`. */
  constructor(task: Task, history: readonly ChatMessage[], handedOff: boolean) {
    this.task = task;
    this.history = history;
    this.messages = handedOff ? [] : [{ role: "user", content: task }];
  }

  nest(step: { readonly transcript: Transcript }): void {
    this.#nestedOutput = this.#nested?.transcript.output || this.#nestedOutput;
    this.#nested = step;
  }

  outputSoFar(): string {
    const own = this.successor?.transcript.outputSoFar() || this.partial || this.output;
    return own || this.#nested?.transcript.outputSoFar() || this.#nestedOutput;
  }

  /** The messages of a step that stops here, with a result for every call. */
  messagesSoFar(paused: boolean): ChatMessage[] {
    const unfinished = ({ id, entered }: OpenCall): ToolMessage => {
      const stopped = entered ? OUTCOME_UNKNOWN : "The run was stopped before this call started. It did not run.";
      const content = paused ? "The run is paused, and this call has no result yet." : stopped;
      return { role: "tool", tool_call_id: id, content, is_error: true };
    };
    return [
      ...this.messages,
      ...(this.openCalls ?? []).map((call) => call.reply ?? unfinished(call)),
      ...(this.partial ? [{ role: "assistant", content: this.partial } as const] : []),
      ...(this.successor?.transcript.messagesSoFar(paused) ?? []),
    ];
  }
}
