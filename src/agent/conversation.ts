import { type ChatMessage, markAppendOnly, type RunNode, type Transcript } from "../core/index.js";
import { CallIds } from "../llm/index.js";

/** The messages of a step in the loop. Adding one takes the same time however many there are. */
export class Conversation {
  /** What a model is sent: instructions, history and this step's messages. */
  readonly request: ChatMessage[];
  readonly ids: CallIds;
  readonly #transcript: Transcript;

  constructor({ transcript, path }: RunNode, instructions?: string) {
    const system: ChatMessage[] = instructions ? [{ role: "system", content: instructions }] : [];
    this.request = markAppendOnly(system.concat(transcript.history, transcript.messages));
    this.ids = new CallIds(transcript.history, path);
    this.#transcript = transcript;
  }

  add(message: ChatMessage): void {
    this.request.push(message);
    this.#transcript.messages.push(message);
    if (message.role !== "assistant") return;
    if (message.content) this.#transcript.output = message.content;
    if (message.tool_calls) this.ids.take(message.tool_calls);
  }
}
