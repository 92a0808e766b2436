import type { JsonObject } from "../../../../core/index.js";
import type { Message, Transport } from "./sdk.js";

export interface TapListeners {
  /** Gives the result that the SDK is to see. */
  result(method: string, result: JsonObject): JsonObject;
  /** True keeps the notification from the SDK. */
  notification(message: Message): boolean;
  /** The stream that was to carry the answer to this request has ended without it. */
  unanswered(request: Message): void;
  /** The server has taken this request in. */
  accepted(request: Message): void;
  /** An answer to one of the server's own requests did not reach it. */
  undelivered(): void;
  error(error: Error): void;
  close(): void;
}

/** A transport for the SDK that shows us the traffic of `inner` first. */
export function tap(inner: Transport, kind: "stdio" | "http", listeners: TapListeners): Transport {
  const waiting = new Map<unknown, string>();
  const outer: Transport = {
    // The SDK knows a child by these two, and then takes silence after its probe to mean an older server.
    ...(kind === "stdio" && { pid: null, stderr: null }),
    hasPerRequestStream: inner.hasPerRequestStream,
    get sessionId() {
      return inner.sessionId;
    },
    setProtocolVersion: (version) => inner.setProtocolVersion?.(version),
    start: () => inner.start(),
    close: () => inner.close(),
    async send(message, options) {
      const { id, method, params } = message;
      if (method === "notifications/cancelled") waiting.delete(params?.requestId);
      if (method === undefined) {
        return inner.send(message, options).catch((error) => {
          listeners.undelivered();
          throw error;
        });
      }
      if (id === undefined || !method.match(/^(?:tools|resources|prompts)\//)) return inner.send(message, options);
      waiting.set(id, method);
      const { requestSignal } = (options ?? {}) as { requestSignal?: AbortSignal };
      requestSignal?.addEventListener("abort", () => waiting.delete(id), { once: true });
      const onRequestStreamEnd = () => waiting.delete(id) && listeners.unanswered(message);
      try {
        await inner.send(message, { ...options, onRequestStreamEnd });
        listeners.accepted(message);
      } catch (error) {
        waiting.delete(id);
        throw error;
      }
    },
  };
  inner.onmessage = (message) => {
    const { id, method, result } = message;
    if (id === undefined && listeners.notification(message)) return;
    const asked = method === undefined ? waiting.get(id) : undefined;
    if (asked) waiting.delete(id);
    outer.onmessage?.(asked && result ? { ...message, result: listeners.result(asked, result) } : message);
  };
  inner.onerror = (error) => {
    listeners.error(error);
    outer.onerror?.(error);
  };
  inner.onclose = () => {
    listeners.close();
    outer.onclose?.();
  };
  return outer;
}
