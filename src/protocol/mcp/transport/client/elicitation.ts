import { isObject, type JsonObject, type JsonSchema } from "../../../../core/index.js";
import { plainSchema } from "../../../../tools/index.js";
import type { McpCallOptions } from "../../index.js";

/** Puts a server's form to whoever decides for the run. Outside a run there is nobody, so it is dismissed. */
export async function elicit(params: JsonObject, key: string, { caller }: McpCallOptions): Promise<JsonObject> {
  const { message, requestedSchema, _meta } = params;
  if (!caller || !isObject(requestedSchema)) return { action: "cancel" };
  const { run, toolCallId } = caller.context;
  const fields = isObject(requestedSchema.properties) ? requestedSchema.properties : {};

  if (isApproval(requestedSchema, fields)) {
    const told = isObject(_meta) ? _meta["spineagent/pending"] : undefined;
    const { tool, input = { message } } = isObject(told) ? told : {};
    const request = { tool: typeof tool === "string" ? tool : caller.tool, toolCallId, input };
    const decision = await run.ask(key, { kind: "approval", ...request });
    return "approved" in decision && decision.approved
      ? { action: "accept", content: { approved: true } }
      : { action: "decline" };
  }

  // A decision cannot be changed, so an answer that does not fit is followed by a new question.
  for (let attempt = 1, error: string | undefined; ; attempt++) {
    const input = { message, requestedSchema, error };
    const decision = await run.ask(`${key}:${attempt}`, { tool: caller.tool, toolCallId, input });
    if (!("answer" in decision)) return { action: "decline" };
    const content = toContent(decision.answer, fields);
    const fault = content
      ? await faultOf(content, requestedSchema)
      : `give an object with ${Object.keys(fields).join(", ") || "no fields"}`;
    if (content && fault === undefined) return { action: "accept", content };
    error = `The last answer did not fit the form: ${fault}`;
  }
}

function isApproval({ required }: Record<string, unknown>, fields: Record<string, unknown>): boolean {
  const { approved, ...others } = fields;
  const lone = Object.keys(others).length === 0 && String(required) === "approved";
  return lone && isObject(approved) && approved.type === "boolean";
}

/** A command line gives only text, so text may be the JSON of the whole form, or the value of its one field. */
function toContent(answer: unknown, fields: Record<string, unknown>): JsonObject | undefined {
  const entries = Object.entries(fields).map(([name, field]) => [name, isObject(field) ? field : {}] as const);
  const [only] = entries.length === 1 ? entries : [];
  const read = typeof answer === "string" ? jsonOrText(answer) : answer;
  const whole = isObject(read) && (read === answer || !only || only[0] in read);
  const given = whole
    ? read
    : only
      ? { [only[0]]: valueFor(only[1].type, answer) }
      : entries.length === 0
        ? {}
        : undefined;
  const defaults = entries.flatMap(([name, field]) => (field.default == null ? [] : [[name, field.default]]));
  return given && { ...Object.fromEntries(defaults), ...given };
}

function valueFor(type: unknown, answer: unknown): unknown {
  if (typeof answer !== "string" || type === "string") return answer;
  if (type === "boolean" && /^(?:y|yes|true|n|no|false)$/i.test(answer.trim())) return /^[yt]/i.test(answer.trim());
  const value = jsonOrText(answer);
  return type === "array" && !Array.isArray(value) ? answer.split(",").map((item) => item.trim()) : value;
}

function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

async function faultOf(content: JsonObject, schema: JsonSchema): Promise<string | undefined> {
  const nested = Object.keys(content).find((name) => content[name] === null || isObject(content[name]));
  return nested
    ? `${nested} must be text, a number, true, false or a list`
    : (await plainSchema(schema).parse(content)).fault;
}
