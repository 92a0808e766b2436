import { agentRegistry } from "../../../../agent/index.js";
import { type Agent, Registry } from "../../../../core/index.js";
import { type A2AAgent, OfflineA2AStub } from "../../index.js";

/** `offline` takes `{ agent }`. Without one, the peer repeats what it is sent. */
export const a2aAgents: Registry<A2AAgent> = /* @__PURE__ */ new Registry<A2AAgent>("A2A agent", {
  offline: ({ agent }: { agent?: Agent }) => new OfflineA2AStub(agent ?? agentRegistry.make("function:offline")),
});
