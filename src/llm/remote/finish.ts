import type { ChatCompletion } from "../../core/index.js";
import { VendorFailure } from "./classify.js";

/** The words of a server that gave up, which some send as one more way to finish. */
const GAVE_UP = /^(?:(?:\w+_)?error|abort(?:ed)?|timeout|insufficient_system_resource)$/i;
/** The last two are what the AI SDK says for a server that said nothing. */
const NO_REASON = /^(?:|unknown|other)$/;
const CALLED = /^(?:tool|function)[_-](?:calls?|use)$/i;

/**
 * Refuses a reply that only looks finished. An empty one stands if the server gave a reason that allows it: models do
 * end a turn in silence, as after a tool's result.
 */
export function checkFinish({ choices: [choice] }: ChatCompletion): void {
  const { message, raw_finish_reason: raw = "" } = choice ?? {};
  if (GAVE_UP.test(raw)) throw new VendorFailure({ code: raw, text: `the generation ended with ${raw}` });
  if (message?.content?.trim() || message?.tool_calls || message?.refusal) return;
  if (NO_REASON.test(raw)) throw unanswered("it has no answer and no finish reason");
  if (CALLED.test(raw)) throw unanswered(`it ended with ${raw} but has no call`);
}

/** For a reply in the right form that lacks its answer. Another sample may have one. */
export const unanswered = (text: string): VendorFailure => new VendorFailure({ kind: "unanswered", text });
