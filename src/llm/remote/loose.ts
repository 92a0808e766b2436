import { isObject, type MessageDelta, type Source } from "../../core/index.js";

/** Servers leave out, null or retype nearly every field, so a reply is read through these. */
export type Fields = Readonly<Record<string, unknown>>;

export const fieldsOf = (value: unknown): Fields => (isObject(value) ? value : {});
export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isObject) : []);
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const countOf = (value: unknown): number => (typeof value === "number" && value > 0 ? value : 0);

/** Without the fields that are empty. */
export function filled<Value extends MessageDelta | Source>(fields: Value): Partial<Value> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value.length > 0)) as Partial<Value>;
}

export const defined = (fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** A source with only those of its fields that are text. */
export const sourceOf = (fields: Fields): Source =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => stringOf(value)));
