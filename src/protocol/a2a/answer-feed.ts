import type { RunNode } from "../../core/index.js";

/** Shows a peer's answer as it grows: to listeners as `text.delta`, and in the result of a step that is cut short. */
export class AnswerFeed {
  readonly #node: RunNode;
  #attempt = 1;

  /** `shown` is what the task had said before it paused. */
  constructor(node: RunNode, shown: string) {
    this.#node = node;
    node.transcript.partial = shown;
  }

  add(text: string): void {
    if (!text || this.#node.scope.reason) return;
    this.#node.transcript.partial += text;
    this.#node.emit({ type: "text.delta", ...this.#place(), text });
  }

  /** Makes `text` the whole answer, retracting what was shown unless `text` goes on from it. */
  set(text: string): void {
    const { transcript, scope } = this.#node;
    if (scope.reason) return;
    if (!text.startsWith(transcript.partial)) {
      transcript.partial = "";
      this.#node.emit({ type: "model.retry", ...this.#place(), attempt: ++this.#attempt, delayMs: 0 });
    }
    this.add(text.slice(transcript.partial.length));
  }

  #place() {
    const { agent, path } = this.#node.frame;
    return { agent, path, modelCallId: `${path}/answer` };
  }
}
