export type { A2AAgentAdapterOptions } from "./a2a-agent-adapter.js";
export { A2AAgentAdapter } from "./a2a-agent-adapter.js";
export { readDecisions } from "./input-required.js";
export { cardOf, OfflineA2AStub, outcomeOf } from "./offline-a2a-stub.js";
export { toTask } from "./parts.js";
export type {
  A2AAgent,
  A2ACallOptions,
  A2ACard,
  A2AMessage,
  A2APart,
  A2ATask,
  A2ATaskState,
  A2AUpdate,
} from "./seam.js";
