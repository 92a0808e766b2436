import { type ChatCompletionChunk, parseJson, type Usage } from "../../core/index.js";
import { ChunkJoiner } from "../completion.js";
import { VendorFailure } from "./classify.js";
import { checkFinish } from "./finish.js";

/** How long a body may stay open after its finish. Without usage a token budget fails, so that gets longer. */
const LINGER_MS = { withUsage: 1000, withoutUsage: 5000 };

/**
 * Decides how one stream ends. Usage, sources or an error may follow a server's finish, so the latest finish chunk is
 * kept here until the body ends, breaks or has lingered too long. The reader then gets that one alone, last.
 */
export class StreamEnding {
  readonly #provider: string;
  /** All but the finish. */
  readonly #passed = new ChunkJoiner();
  #finish: ChatCompletionChunk | undefined;
  #finishedAt = 0;
  #started = false;
  /** Set once a finish has proved early. From then on, only the end of the body says that the answer is whole. */
  #doubted = false;
  /** Whether usage has come since the last piece of a call, as it does once a server has said everything. */
  #tallied = false;

  constructor(provider: string) {
    this.#provider = provider;
  }

  get usage(): Usage | undefined {
    return this.#passed.usage;
  }

  /** Whether the answer is whole, whatever becomes of the connection. */
  get settled(): boolean {
    if (!this.#finish || this.#doubted) return false;
    // Blank arguments are either none or yet to come, and a finish alone does not say which.
    return this.#tallied || !this.#argumentTexts().includes("");
  }

  /** How much longer the rest of the body is worth waiting for. */
  get patienceMs(): number {
    if (!this.settled) return Number.POSITIVE_INFINITY;
    const limit = this.#passed.usage ? LINGER_MS.withUsage : LINGER_MS.withoutUsage;
    return Math.max(0, this.#finishedAt + limit - performance.now());
  }

  /** Returns whether the chunk goes to the reader now. */
  add(chunk: ChatCompletionChunk): boolean {
    const [choice] = chunk.choices;
    if (choice?.finish_reason) {
      if (!this.#finish) this.#finishedAt = performance.now();
      this.#finish = chunk;
      this.#doubted ||= choice.finish_reason === "tool_calls" && this.#hasHalfCall();
    } else if (choice) {
      if (choice.delta.tool_calls) this.#tallied = false;
      this.#doubted ||= this.#finish !== undefined;
      this.#started = true;
      this.#passed.add(chunk);
      return true;
    }
    if (chunk.usage) {
      this.#passed.usage = chunk.usage;
      this.#tallied = true;
    }
    return false;
  }

  /** The last chunk. Throws unless the stream held a finished answer. */
  finish(): ChatCompletionChunk {
    if (!this.#finish) throw new VendorFailure({ kind: "connection", text: "it ended before the answer did" });
    const { usage } = this.#passed;
    const last = { ...this.#finish, ...(usage && { usage }) };
    this.#passed.add(last);
    checkFinish(this.#passed.finish(this.#provider));
    return last;
  }

  /** The usage of a stream that failed after its finish. None before a first chunk, since that would end the retries. */
  spent(): ChatCompletionChunk | undefined {
    const { usage } = this.#passed;
    return this.#started && this.#finish && usage ? { ...this.#finish, choices: [], usage } : undefined;
  }

  #hasHalfCall(): boolean {
    return this.#argumentTexts().some((text) => text !== "" && parseJson(text) === undefined);
  }

  #argumentTexts(): string[] {
    return Array.from(this.#passed.calls.values(), (call) => call.arguments.trim());
  }
}
