import { type HookCall, isPausing, messageOf, type RunNode, SpineError } from "../core/index.js";

/** Whether any guard wants a person to approve the call. Throws `denied` if any refuses it, fails or is unclear. */
export async function askGuards(node: RunNode, call: Omit<HookCall, "run">): Promise<boolean> {
  let asked = false;
  for (const hook of node.hooks.guards) {
    let verdict: unknown;
    let cause: unknown;
    try {
      verdict = await hook.guard?.({ ...call, run: node.forHook(hook) });
    } catch (error) {
      if (node.stopped || isPausing(node, error)) throw error;
      cause = error;
      verdict = { deny: `it failed (${messageOf(error)})` };
    }
    if (verdict === "ask") asked = true;
    else if (verdict !== "allow") {
      const reason = (verdict as { deny?: unknown } | undefined)?.deny;
      const text = typeof reason === "string" ? reason : 'it gave none of "allow", "ask" or { deny: reason }';
      throw new SpineError("denied", `The guard "${hook.name}" denied this call: ${text}`, { cause });
    }
  }
  return asked;
}
