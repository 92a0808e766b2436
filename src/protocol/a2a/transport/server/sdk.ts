import type { Part, StreamResponse, Task } from "@a2a-js/sdk";
import { missingDependency } from "../../../../core/index.js";
import type { WireEvent, WireTask } from "./wire.js";

/** @internal */
export interface Sdk {
  readonly types: typeof import("@a2a-js/sdk");
  readonly server: typeof import("@a2a-js/sdk/server");
  readonly legacy: typeof import("@a2a-js/sdk/compat/v0_3/server");
}

let loaded: Sdk | undefined;

/** @internal */
export async function loadSdk(): Promise<Sdk> {
  try {
    loaded ??= {
      types: await import("@a2a-js/sdk"),
      server: await import("@a2a-js/sdk/server"),
      legacy: await import("@a2a-js/sdk/compat/v0_3/server"),
    };
    return loaded;
  } catch (cause) {
    throw missingDependency("@a2a-js/sdk", "An A2A server", cause, "1");
  }
}

/**
 * The SDK reads `{ data: null }` as a part with nothing in it, which it then cannot write.
 * @internal
 */
export function restoreNulls(parts: readonly Part[]): void {
  for (const part of parts) part.content ??= { $case: "data", value: null };
}

/** @internal */
export function toSdkTask({ types }: Sdk, wire: WireTask): Task {
  const task = types.Task.fromJSON(wire);
  for (const { parts } of [...task.artifacts, ...task.history]) restoreNulls(parts);
  return task;
}

/** @internal */
export function toSdkEvent(sdk: Sdk, wire: WireEvent): StreamResponse {
  if ("task" in wire) return { payload: { $case: "task", value: toSdkTask(sdk, wire.task) } };
  const event = sdk.types.StreamResponse.fromJSON(wire);
  if (event.payload?.$case === "artifactUpdate") restoreNulls(event.payload.value.artifact?.parts ?? []);
  return event;
}
