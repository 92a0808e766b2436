import { type ChatMessage, hashOf } from "../../core/index.js";
import { callsIn } from "./history.js";

/**
 * Some servers number each turn's calls from 0, and others refuse a history that repeats an id. The first use keeps
 * its id, and a later one gets the same new id however the history grows, so a vendor's prompt cache stays warm.
 */
export function uniqueCallIds(messages: readonly ChatMessage[]): readonly ChatMessage[] {
  const calls = callsIn(messages);
  const taken = new Set(calls.map((call) => call.id));
  if (taken.size === calls.length) return messages;

  const uses = new Map<string, number>();
  const rename = (id: string): string => {
    const use = uses.get(id) ?? 0;
    uses.set(id, use + 1);
    if (use === 0) return id;
    const fresh = `c${hashOf(`use ${use} of ${id}`).hex(8)}`;
    if (taken.has(fresh)) return rename(id);
    taken.add(fresh);
    return fresh;
  };

  let unanswered: { readonly given: string; readonly sent: string }[] = [];
  return messages.map((message) => {
    if (message.role === "tool") {
      const call = unanswered.find(({ given }) => given === message.tool_call_id);
      unanswered = unanswered.filter((each) => each !== call);
      return call ? { ...message, tool_call_id: call.sent } : message;
    }
    if (message.role !== "assistant" || !message.tool_calls?.length) return message;
    unanswered = [];
    const renamed = message.tool_calls.map((call) => {
      const sent = rename(call.id);
      unanswered.push({ given: call.id, sent });
      return { ...call, id: sent };
    });
    return { ...message, tool_calls: renamed };
  });
}
