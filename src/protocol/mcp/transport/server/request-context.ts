import { checkConfig, type Run, SpineError, toJson } from "../../../../core/index.js";
import { plainSchema } from "../../../../tools/index.js";
import type { McpProgress } from "../../index.js";
import type { McpElicitationResult, McpLogLevel, McpRequestContext } from "./api.js";
import { type Capability, OWN_REQUEST, supportOf } from "./questions.js";
import type { Exchange } from "./sdk.js";

const LEVELS: readonly McpLogLevel[] = [
  "debug",
  "info",
  "notice",
  "warning",
  "error",
  "critical",
  "alert",
  "emergency",
];

/** What the handler of a tool, a resource or a prompt is given. */
export function requestContext(
  run: Run,
  exchange: Exchange,
  progress: (progress: McpProgress) => void,
): McpRequestContext {
  async function ask<Answer>(form: Capability, key: string, params: object): Promise<Answer> {
    checkConfig(typeof key === "string" && key !== "", `A request for ${form} takes a key first, unique in the call.`);
    const decision = await run.ask(key, { input: { [OWN_REQUEST]: { key, form, params } } });
    if ("answer" in decision) return decision.answer as Answer;
    throw new SpineError("denied", `The client did not answer the request for ${form}.`);
  }

  return {
    run,
    signal: run.signal,
    context: run.context,
    principal: run.principal,
    supports: supportOf(exchange),
    progress,
    log(level, data) {
      checkConfig(LEVELS.includes(level), `There is no log level "${level}". Choose from ${LEVELS.join(", ")}.`);
      // On 2026 a request that names no level must get no logs.
      const least = exchange.round ? exchange.round.logLevel : (exchange.preferences.logLevel ?? "debug");
      if (!least || LEVELS.indexOf(level) < LEVELS.indexOf(least)) return;
      const params = toJson({ level, data: data ?? null }, "A log message") as never;
      exchange.notify({ method: "notifications/message", params }).catch(() => {});
    },
    async elicit(key, request) {
      const result = await ask<McpElicitationResult>("elicitation", key, request);
      if (result.action !== "accept") return result;
      const { fault } = await plainSchema(request.requestedSchema).parse(result.content);
      if (fault === undefined) return result;
      throw new SpineError("invalid_arguments", `The answer to "${key}" does not fit its schema: ${fault}.`);
    },
    sample: (key, request) => ask("sampling", key, request),
    roots: (key) => ask("roots", key, {}),
  };
}
