import { isObject } from "../../../../core/index.js";
import type { A2APart } from "../../index.js";
import { checkParams, Refusal } from "./refusal.js";
import type { Version, WireMessage } from "./wire.js";

const MAX_ID_LENGTH = 1000;
/** Far below the depth at which copying or writing JSON overflows the stack. */
const MAX_DEPTH = 100;
const CONTENTS = { "1.0": ["text", "data", "url", "raw"], "0.3": ["text", "data", "file"] };
const STRING_FIELDS = ["text", "url", "raw", "filename", "mediaType", "media_type"];

/** Checks params as they were sent, since the SDK coerces or drops what does not fit. */
export function checkRawParams(params: unknown, version: Version): void {
  checkParams(fitsDepth(params, MAX_DEPTH), `params must not be nested more than ${MAX_DEPTH} levels deep.`);
  if (!isObject(params)) return;
  checkMetadata(params, "metadata");
  const { message } = params;
  if (!isObject(message)) return;
  checkMetadata(message, "message.metadata");
  if (Array.isArray(message.parts)) for (const part of message.parts) checkRawPart(part, CONTENTS[version]);
}

function fitsDepth(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => fitsDepth(inner, levels - 1));
}

function checkMetadata({ metadata }: Record<string, unknown>, name: string): void {
  checkParams(isObject(metadata ?? {}), `${name} must be an object.`);
}

function checkRawPart(part: unknown, contents: readonly string[]): void {
  // Null stands for a field that is left out, except in data, where it is a value.
  const has = (key: string) => isObject(part) && part[key] !== undefined && (part[key] !== null || key === "data");
  checkParams(
    isObject(part) && contents.filter(has).length === 1,
    `Each part must have exactly one of ${contents.join(", ")}.`,
  );
  for (const key of STRING_FIELDS.filter(has)) {
    checkParams(typeof part[key] === "string", `A part's ${key} must be a string.`);
  }
  checkMetadata(part, "A part's metadata");
}

export function readId(id: unknown, name: string): string {
  checkParams(
    typeof id === "string" && id !== "" && id.length <= MAX_ID_LENGTH,
    `${name} must be a string of 1 to ${MAX_ID_LENGTH} characters.`,
  );
  return id;
}

export function readHistoryLength(length: number | undefined): number | undefined {
  checkParams(
    length === undefined || (Number.isInteger(length) && length >= 0),
    "historyLength must be a whole number of 0 or more.",
  );
  return length;
}

export function readMessage(given: unknown): WireMessage {
  checkParams(given, "Give a message, with messageId, role and parts.");
  const message = given as WireMessage;
  readId(message.messageId, "message.messageId");
  if (message.taskId !== undefined) readId(message.taskId, "message.taskId");
  if (message.contextId !== undefined) readId(message.contextId, "message.contextId");
  checkParams(message.role === "ROLE_USER", 'message.role must be ROLE_USER ("user" in protocol 0.3).');
  checkParams(message.parts?.length > 0, "message.parts must have at least one part.");
  message.parts.forEach(checkPart);
  return message;
}

function checkPart({ text, data, url, raw, mediaType }: A2APart): void {
  const given = [text, url, raw, mediaType].filter((field) => field !== undefined);
  const isFile = Boolean(url || raw);
  checkParams(
    given.every((field) => typeof field === "string") && (isFile || text !== undefined || data !== undefined),
    "Each part must have text, data, url or raw.",
  );
  const readable = isFile
    ? mediaType?.startsWith("image/")
    : !mediaType || /^(?:text\/|application\/(?:[^;]+\+)?json\b)/i.test(mediaType);
  if (readable) return;
  throw new Refusal("CONTENT_TYPE_NOT_SUPPORTED", "This agent reads text, JSON data, and images with a mediaType.");
}
