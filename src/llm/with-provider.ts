import { checkProvider, type Hook, type LlmProvider } from "../core/index.js";

const PINNED = /* @__PURE__ */ Symbol.for("spineagent.pinnedProvider");

/**
 * A hook that puts `provider` in place of every agent's model or, given `agent`, of the agents with that name.
 * A swap for one agent wins over a swap for all, in either order.
 */
export function withProvider(provider: LlmProvider, { agent }: { readonly agent?: string } = {}): Hook {
  checkProvider(provider, "withProvider");
  return {
    name: "withProvider",
    model(request, next) {
      if (agent === undefined) return next(PINNED in request ? request : { ...request, provider });
      const pinned = { ...request, provider, [PINNED]: true };
      return next(request.agent === agent ? pinned : request);
    },
  };
}
