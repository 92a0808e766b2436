import type { A2APart } from "../../index.js";
import { checkParams, Refusal } from "./refusal.js";
import type { WireMessage } from "./wire.js";

const MAX_ID_LENGTH = 1000;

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
