import { type AssistantMessage, hashOf, type JsonObject, textOf } from "../../core/index.js";
import { type Fields, fieldsOf, listOf } from "../remote/index.js";
import type { AiSdkModel } from "./options.js";

/**
 * A part of a reply, in the form in which a prompt takes it back. Text and our own calls are already in the message,
 * where a hook may edit them, so only their place and metadata are kept: a text part has a `length`, and a call
 * that is not `providerExecuted` stands for the next of `tool_calls`.
 */
export type Part = Record<string, unknown>;

const KEY = "ai-sdk";

const originOf = ({ provider, modelId }: AiSdkModel) => `${provider} ${modelId}`;

export const isOurCall = (part: Fields): boolean => part.type === "tool-call" && !part.providerExecuted;

export const fitsCallId = (id: string, { provider }: AiSdkModel): boolean =>
  (/mistral/i.test(provider) ? /^[a-z\d]{9}$/i : /^[\w-]{1,40}$/).test(id);

/** The `provider_data` for these parts, whose text adds up to `content`. */
export function carry(model: AiSdkModel, parts: readonly Part[], content: string): JsonObject {
  return JSON.parse(JSON.stringify({ [KEY]: { origin: originOf(model), content: hashOf(content).hex(12), parts } }));
}

/** Whether `model` wrote the message. Any other would refuse its signatures. */
export function isOwn(message: AssistantMessage, model: AiSdkModel): boolean {
  return fieldsOf(message.provider_data?.[KEY]).origin === originOf(model);
}

/** The parts of a message that the model wrote, in its order. What was edited since loses its metadata. */
export function restore(message: AssistantMessage, calls: readonly Fields[]): Fields[] {
  const { content: hash, parts: kept } = fieldsOf(message.provider_data?.[KEY]);
  const parts = listOf(structuredClone(kept));
  const content = textOf(message.content);
  const sameText = hash === hashOf(content).hex(12);
  const sameCalls = parts.filter(isOurCall).length === calls.length;
  const waiting = [...calls];
  let at = 0;
  const restored = parts.flatMap(({ length, ...part }): Fields[] => {
    if (isOurCall(part)) return sameCalls ? [{ ...part, ...waiting.shift() }] : [];
    if (part.type !== "text") return [part];
    const start = at;
    at += Number(length);
    return sameText ? [{ ...part, text: content.slice(start, at) }] : [];
  });
  if (sameText || !content.trim()) return [...restored, ...waiting];
  // Some vendors refuse text after a call.
  const firstCall = restored.findIndex(isOurCall);
  return [
    ...restored.toSpliced(firstCall < 0 ? restored.length : firstCall, 0, { type: "text", text: content }),
    ...waiting,
  ];
}
