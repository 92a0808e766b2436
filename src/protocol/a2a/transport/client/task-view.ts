import { randomId } from "../../../../core/index.js";
import type { A2AMessage, A2APart, A2ATask, A2AUpdate } from "../../index.js";
import { type Artifact, appendParts, readArtifact, readStatus, readTask, type WireEvent } from "./wire.js";

const textOf = (parts: readonly A2APart[] = []) => parts.map(({ text = "" }) => text).join("");

/** A remote task, put together from what the peer has said since one message. */
export class TaskView {
  task: A2ATask | undefined;
  /** An answered task first reports the pause that it was in. Until it says more, that is not a new pause. */
  stale = false;
  readonly #message: A2AMessage;
  /** The text that updates have given so far. */
  #told = "";

  constructor(message: A2AMessage) {
    this.#message = message;
  }

  get id(): string | undefined {
    return this.task?.id ?? this.#message.taskId;
  }

  get settled(): boolean {
    return !this.stale && this.task !== undefined && !["submitted", "working"].includes(this.task.status.state);
  }

  /** Takes in one event, and gives the updates that it amounts to, short of the last. */
  apply(event: WireEvent): A2AUpdate[] {
    const before = this.task;
    const task = this.#after(event);
    if (!task) return [];
    this.task = task;
    const waits = task.status.state === "input-required" || task.status.state === "auth-required";
    if (!before && event.task && this.#message.taskId !== undefined) {
      this.stale = waits;
      if (!this.settled) this.#told = this.#text();
    } else if (!waits || event.statusUpdate || JSON.stringify(task.status) !== JSON.stringify(before?.status)) {
      this.stale = false;
    }
    const named: A2AUpdate = { type: "task", task: this.stale ? { ...task, status: { state: "working" } } : task };
    return [...(before || this.settled ? [] : [named]), ...this.#news(event)];
  }

  #after({ task, message, statusUpdate, artifactUpdate }: WireEvent): A2ATask | undefined {
    if (task) return readTask(task);
    const event = message ?? statusUpdate ?? artifactUpdate;
    if (!event) return undefined;
    const id = event.taskId ?? this.id ?? (message && (message.messageId ?? randomId()));
    const contextId = event.contextId ?? this.#message.contextId ?? id;
    const known = this.task ?? readTask({ id, contextId, status: { state: "TASK_STATE_WORKING" } });
    if (message) {
      const reply = readArtifact({ artifactId: "reply", parts: message.parts });
      return { ...known, status: { state: "completed" }, artifacts: [...known.artifacts, reply] };
    }
    if (statusUpdate) {
      const { status, metadata } = statusUpdate;
      return {
        ...known,
        status: readStatus(status),
        ...(metadata && { metadata: { ...known.metadata, ...metadata } }),
      };
    }
    const artifact = readArtifact(artifactUpdate?.artifact ?? {});
    return { ...known, artifacts: merge(known.artifacts, artifact, artifactUpdate?.append === true) };
  }

  #news({ artifactUpdate }: WireEvent): A2AUpdate[] {
    const last = this.task?.artifacts.at(-1);
    const piece = textOf(artifactUpdate?.artifact?.parts);
    // The usual event adds to the end. Comparing the whole answer for each would take quadratic time.
    const extendsLast = artifactUpdate?.append && last && last.artifactId === artifactUpdate.artifact?.artifactId;
    if (extendsLast && textOf(last.parts).length > piece.length) {
      this.#told += piece;
      return piece ? [{ type: "text", text: piece }] : [];
    }
    const told = this.#told;
    const text = this.#text();
    this.#told = text;
    if (text === told) return [];
    return [
      text.startsWith(told) ? { type: "text", text: text.slice(told.length) } : { type: "text", text, replace: true },
    ];
  }

  #text(): string {
    return (this.task?.artifacts ?? [])
      .map(({ parts }) => textOf(parts))
      .filter(Boolean)
      .join("\n");
  }
}

function merge(artifacts: readonly Artifact[], next: Artifact, append: boolean): Artifact[] {
  const index = artifacts.findIndex(({ artifactId }) => artifactId === next.artifactId);
  const old = artifacts[index];
  if (!old) return [...artifacts, next];
  return artifacts.with(index, append ? { ...old, ...next, parts: appendParts([...old.parts], next.parts) } : next);
}
