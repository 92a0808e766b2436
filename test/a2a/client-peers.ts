import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import * as current from "@a2a-js/sdk/server";
import * as currentExpress from "@a2a-js/sdk/server/express";
import * as legacy from "a2a03/server";
import * as legacyExpress from "a2a03/server/express";
import express from "express";
import { gate } from "../../src/runs.fixture.js";

export async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  const drop = () => server.closeAllConnections();
  const close = async () => {
    const closed = once(server.close(), "close");
    drop();
    await closed;
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close, drop };
}

export const CARD = {
  name: "shop",
  description: "Sells things.",
  version: "1.0.0",
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
  skills: [{ id: "sell", name: "sell", description: "Sells.", tags: ["shop"] }],
};

const stateOf = (state) => `TASK_STATE_${state.toUpperCase().replace("-", "_")}`;
const messageOf = (text) => ({ messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text }] });
const oldMessageOf = (text) => ({
  ...messageOf(text),
  kind: "message",
  role: "agent",
  parts: [{ kind: "text", text }],
});

/** How an executor of each SDK says the same things. */
const DIALECTS = {
  "1.0": (ids) => ({
    text: (part) => (part.content.$case === "text" ? part.content.value : ""),
    part: (text) => ({ text }),
    echo: (message) => Message.toJSON(message).parts,
    reply: (text) => current.AgentEvent.message(Message.fromJSON({ ...messageOf(text), contextId: ids.contextId })),
    task: (task) =>
      current.AgentEvent.task(
        task ?? Task.fromJSON({ ...ids, id: ids.taskId, status: { state: stateOf("submitted") } }),
      ),
    status: (state, text) =>
      current.AgentEvent.statusUpdate(
        TaskStatusUpdateEvent.fromJSON({ ...ids, status: { state: stateOf(state), message: text && messageOf(text) } }),
      ),
    artifact: (parts, append) =>
      current.AgentEvent.artifactUpdate(
        TaskArtifactUpdateEvent.fromJSON({ ...ids, append, artifact: { artifactId: "a", parts } }),
      ),
  }),
  "0.3": (ids) => ({
    text: (part) => part.text ?? "",
    part: (text) => ({ kind: "text", text }),
    echo: (message) => message.parts,
    reply: (text) => ({ ...oldMessageOf(text), contextId: ids.contextId }),
    task: (task) => task ?? { kind: "task", id: ids.taskId, contextId: ids.contextId, status: { state: "submitted" } },
    status: (state, text) => ({
      kind: "status-update",
      ...ids,
      status: { state, message: text && oldMessageOf(text) },
      final: state !== "working",
    }),
    artifact: (parts, append) => ({ kind: "artifact-update", ...ids, append, artifact: { artifactId: "a", parts } }),
  }),
};

/** A server built on the official SDK, under the path /agents/shop. The text of a message chooses what it does. */
export async function officialPeer(version: "1.0" | "0.3", streaming: boolean) {
  const seen = { texts: [], methods: [], holding: gate(), release: gate(), cancelled: gate() };
  const contexts = new Map();
  const executor = {
    async execute({ taskId, contextId, task, userMessage }, bus) {
      const say = DIALECTS[version]({ taskId, contextId });
      const text = userMessage.parts.map(say.text).join("");
      const chunk = (piece, append) => bus.publish(say.artifact([say.part(piece)], append));
      seen.texts.push(text);
      contexts.set(taskId, contextId);
      if (text === "bare") return bus.publish(say.reply("Just this."));
      bus.publish(say.task(task));
      await new Promise(setImmediate);
      bus.publish(say.status("working"));
      if (text === "fail") return bus.publish(say.status("failed", "Out of stock."));
      if (text === "login") return bus.publish(say.status("auth-required", "Sign in."));
      if (text === "ask") return bus.publish(say.status("input-required", "Which colour?"));
      if (task) chunk(`A ${text} one.`, false);
      else if (text === "echo") bus.publish(say.artifact(say.echo(userMessage), false));
      else {
        chunk("Hel", false);
        if (text === "hold") {
          seen.holding.open(taskId);
          await seen.release;
        }
        chunk("lo", true);
        chunk(text === "revise" ? "Goodbye." : " there.", text !== "revise");
      }
      bus.publish(say.status("completed"));
    },
    async cancelTask(taskId, bus) {
      bus.publish(DIALECTS[version]({ taskId, contextId: contexts.get(taskId) }).status("canceled"));
      seen.cancelled.open(taskId);
    },
  };

  const app = express();
  const server = await listen(app);
  const url = `${server.url}/agents/shop`;
  const shared = { ...CARD, capabilities: { streaming } };
  const supportedInterfaces = [{ url, protocolBinding: "JSONRPC", protocolVersion: version }];
  const [sdk, mount, card] =
    version === "1.0"
      ? [current, currentExpress, AgentCard.fromJSON({ ...shared, supportedInterfaces })]
      : [legacy, legacyExpress, { ...shared, url, protocolVersion: "0.3.0" }];
  const requestHandler = new sdk.DefaultRequestHandler(card, new sdk.InMemoryTaskStore(), executor);
  app.use("/agents/shop/.well-known/agent-card.json", mount.agentCardHandler({ agentCardProvider: requestHandler }));
  app.use(express.json(), (request, _response, next) => {
    if (request.body?.method) seen.methods.push(request.body.method);
    next();
  });
  app.use("/agents/shop", mount.jsonRpcHandler({ requestHandler, userBuilder: mount.UserBuilder.noAuthentication }));
  return { ...server, ...seen, url };
}
