import { type Decision, isObject, type JsonObject, type Pending } from "../../../../core/index.js";
import type { McpRequestContext } from "./api.js";
import type { Exchange, Message } from "./sdk.js";

/** Marks the input of a pause that a handler made with `elicit`, `sample` or `roots`. */
export const OWN_REQUEST = "spineagent/request";

export type Capability = keyof McpRequestContext["supports"];

/** All that is needed to turn the client's response into a decision. */
export interface Asked {
  /** The id of the pending item. */
  readonly id: string;
  /** Its name on the wire. */
  readonly key: string;
  /** A capability stands for a handler's own request, which is given the whole response. */
  readonly form: "approval" | "text" | "fields" | Capability;
}

export interface Question extends Asked {
  readonly request: Message;
}

const METHODS = { elicitation: "elicitation/create", sampling: "sampling/createMessage", roots: "roots/list" };
const APPROVAL = { type: "object", properties: { approved: { type: "boolean" } }, required: ["approved"] };
const TEXT = { type: "object", properties: { answer: { type: "string" } }, required: ["answer"] };

export const isOwn = (form: Asked["form"]): form is Capability => form in METHODS;

export function supportOf({ capabilities }: Exchange): McpRequestContext["supports"] {
  const { elicitation, sampling, roots } = capabilities;
  // An elicitation capability that names no mode means forms.
  const forms = isObject(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
  return { elicitation: forms, sampling: isObject(sampling), roots: isObject(roots) };
}

/** How an approval or a question is put to the client. */
export function questionFor({ id, kind, tool, input }: Pending): Question {
  const fields = isObject(input) ? input : {};
  // The input of an approval is written by the caller or a model, so it must never choose the form.
  if (kind === "question" && isObject(fields[OWN_REQUEST])) {
    const { key, form, params } = fields[OWN_REQUEST] as { key: string; form: Capability; params: JsonObject };
    return { id, key, form, request: { method: METHODS[form], params } };
  }
  const elicit = (form: Asked["form"], message: string, requestedSchema: object): Question => {
    const _meta = { "spineagent/pending": { kind, ...(tool !== undefined && { tool }), input } };
    const params = { message, requestedSchema, _meta } as JsonObject;
    return { id, key: id, form, request: { method: METHODS.elicitation, params } };
  };
  if (kind === "approval") {
    const subject = tool === undefined ? "this" : `a call of "${tool}" with this input`;
    return elicit("approval", `Approve ${subject}?\n${JSON.stringify(input)}`, APPROVAL);
  }
  const wording = [input, fields.question, fields.message].find((text) => typeof text === "string");
  const message = wording ?? JSON.stringify(input ?? null);
  if (isObject(fields.requestedSchema)) {
    // A form from another MCP server, with the fault of the last answer if it is being asked again.
    return elicit(
      "fields",
      typeof fields.error === "string" ? `${message}\n${fields.error}` : message,
      fields.requestedSchema,
    );
  }
  return elicit("text", Array.isArray(fields.choices) ? `${message}\n(${fields.choices.join(", ")})` : message, TEXT);
}

/** `undefined` when the response is missing, or is not one to this kind of request. */
export function decisionFrom({ form }: Asked, response: unknown): Decision | undefined {
  if (!isObject(response)) return undefined;
  if (form === "sampling") return isObject(response.content) ? { answer: response } : undefined;
  if (form === "roots") {
    const { roots } = response;
    return Array.isArray(roots) && roots.every((root) => typeof root?.uri === "string") ? { answer: roots } : undefined;
  }
  const { action } = response;
  if (action === "decline" || action === "cancel") {
    return form === "elicitation" ? { answer: { action } } : { approved: false };
  }
  const content = response.content ?? {};
  if (action !== "accept" || !isObject(content)) return undefined;
  switch (form) {
    case "approval":
      return { approved: content.approved === true };
    case "elicitation":
      return { answer: { action, content } };
    case "fields":
      return { answer: content };
    case "text":
      return typeof content.answer === "string" ? { answer: content.answer } : undefined;
  }
}
