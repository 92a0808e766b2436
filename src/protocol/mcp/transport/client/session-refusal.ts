import { isObject, messageOf } from "../../../../core/index.js";

/** Whole messages only: a call that ran may fail with any text, and must not be sent again. */
const WORDINGS =
  /^(?:Bad Request: )?(?:No valid session ID(?: provided)?|Invalid (?:or missing )?session ID|Session not found|Server not initialized)\.?$/i;

/** Whether an HTTP error turned a request away for its session id. The specification says 404; some servers say 400. */
export function refusesSession(status: number | undefined, thrown: unknown): boolean {
  if (status !== 400) return status === 404;
  const body = messageOf(thrown).replace(/^.*?Error POSTing to endpoint: /, "");
  return WORDINGS.test(reasonIn(body).trim());
}

function reasonIn(body: string): string {
  try {
    const { error } = JSON.parse(body);
    return String(isObject(error) ? error.message : error);
  } catch {
    return body;
  }
}
