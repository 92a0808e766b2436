import { SpineError } from "../../../../core/index.js";
import type { A2AMessage } from "../../index.js";
import type { Discovery } from "./discover.js";
import type { Line } from "./line.js";
import { loadSdk } from "./sdk.js";
import type { WireEvent, WireTask } from "./wire.js";

/** A peer's methods, in the JSON of protocol 1.0 whichever version it speaks. They fail with our errors. */
export interface Rpc {
  readonly streams: boolean;
  send(message: A2AMessage, returnImmediately: boolean): Promise<WireEvent>;
  stream(message: A2AMessage): AsyncIterable<WireEvent>;
  subscribe(taskId: string): AsyncIterable<WireEvent>;
  get(taskId: string): Promise<WireTask>;
  cancel(taskId: string): Promise<WireTask>;
}

export async function openRpc(line: Line, { card, endpoint }: Discovery): Promise<Rpc> {
  if (!endpoint) {
    throw new SpineError(
      "bad_response",
      "The A2A peer's card has no JSON-RPC endpoint for protocol 1.0 or 0.3. Turn that binding on at the peer.",
    );
  }
  const { url, tenant, protocolVersion } = endpoint;
  const { types, client } = await loadSdk();
  const factory = new client.JsonRpcTransportFactory({
    legacyCompat: { enabled: true },
    fetchImpl: (_url, init = {}) => line.fetch(url, init),
  });
  // The factory reads the version from a card, so it gets one with the chosen endpoint alone.
  const supportedInterfaces = [{ url: url.href, protocolBinding: "JSONRPC", protocolVersion }];
  const transport = await factory.create(url.href, types.AgentCard.fromJSON({ supportedInterfaces }));
  const options = { serviceParameters: { "A2A-Version": protocolVersion } };

  const request = (message: A2AMessage, returnImmediately = false) =>
    types.SendMessageRequest.fromJSON({
      tenant,
      message: { ...message, role: message.role === "agent" ? "ROLE_AGENT" : "ROLE_USER" },
      configuration: { returnImmediately },
    });

  async function once<T>(call: () => Promise<unknown>): Promise<T> {
    try {
      return (await call()) as T;
    } catch (thrown) {
      throw line.failures.ofReply(url, thrown);
    }
  }

  async function* events(source: ReturnType<typeof transport.sendMessageStream>): AsyncIterable<WireEvent> {
    try {
      for await (const event of source) yield types.StreamResponse.toJSON(event) as WireEvent;
    } catch (thrown) {
      throw line.failures.ofReply(url, thrown);
    }
  }

  return {
    streams: card.capabilities.streaming === true,
    send: (message, returnImmediately) =>
      once(async () => {
        const reply = await transport.sendMessage(request(message, returnImmediately), options);
        return "messageId" in reply ? { message: types.Message.toJSON(reply) } : { task: types.Task.toJSON(reply) };
      }),
    stream: (message) => events(transport.sendMessageStream(request(message), options)),
    subscribe: (id) => events(transport.resubscribeTask({ id, tenant }, options)),
    get: (id) =>
      once(async () => types.Task.toJSON(await transport.getTask({ id, tenant, historyLength: 0 }, options))),
    cancel: (id) =>
      once(async () => types.Task.toJSON(await transport.cancelTask({ id, tenant, metadata: undefined }, options))),
  };
}
