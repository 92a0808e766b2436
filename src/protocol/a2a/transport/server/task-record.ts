import type { ChatMessage, JsonObject, Pending, Principal } from "../../../../core/index.js";
import type { A2ATaskState } from "../../index.js";
import type { Version, WireArtifact, WireMessage, WirePushConfig } from "./wire.js";

export interface Webhook extends WirePushConfig {
  readonly id: string;
  readonly url: string;
  /** It is notified in the protocol that it was registered in. */
  readonly protocol: Version;
}

/** What the server knows of a task, beyond the journal of its run. */
export interface TaskRecord {
  readonly contextId: string;
  readonly principal?: Principal;
  readonly status: {
    readonly state: A2ATaskState;
    /** Milliseconds since 1970. The fraction keeps apart the changes of one millisecond. */
    readonly at: number;
    readonly message?: WireMessage;
  };
  readonly history: readonly WireMessage[];
  readonly artifacts?: readonly WireArtifact[];
  readonly metadata?: JsonObject;
  readonly pending?: readonly Pending[];
  /** What it adds to the conversation of its context, once it has completed. */
  readonly messages?: readonly ChatMessage[];
  readonly webhooks?: readonly Webhook[];
}

/** A change to a record. `history` is added to; any other field is replaced. */
export type Note = Partial<TaskRecord>;

export function applyNote(record: TaskRecord | undefined, note: Note): TaskRecord {
  return { ...record, ...note, history: [...(record?.history ?? []), ...(note.history ?? [])] } as TaskRecord;
}

export const hasEnded = ({ status }: TaskRecord): boolean => !["working", "input-required"].includes(status.state);
