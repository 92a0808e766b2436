import { agentRegistry } from "../../../../agent/index.js";
import { type Agent, Registry } from "../../../../core/index.js";
import { type A2AAgent, OfflineA2AStub } from "../../index.js";
import { HttpA2AAgent } from "./http-a2a-agent.js";
import type { HttpOptions } from "./settings.js";

/** A bare URL is a spec too. Split at its colon, it would lose its scheme. */
class A2ARegistry extends Registry<A2AAgent> {
  override make(spec: string, options?: object): A2AAgent {
    return super.make(/^\s*https?:\/\//i.test(spec) ? `http:${spec}` : spec, options);
  }
}

/**
 * `http` takes `{ url, headers?, name?, timeoutMs?, maxResponseBytes?, trustedOrigins? }`, or the URL in the spec.
 * `offline` takes `{ agent }`. Without one, the peer repeats what it is sent.
 */
export const a2aAgents: Registry<A2AAgent> = /* @__PURE__ */ new A2ARegistry("A2A agent", {
  http: (options: HttpOptions, url?: string) => new HttpA2AAgent(url ? { ...options, url } : options),
  offline: ({ agent }: { agent?: Agent }) => new OfflineA2AStub(agent ?? agentRegistry.make("function:offline")),
});
