import { type Agent, hashOf } from "../../../../core/index.js";
import { cardOf } from "../../index.js";
import { versionOf } from "./json-rpc.js";
import type { A2AHandlerOptions } from "./options.js";

export const CARD_PATH = ".well-known/agent-card.json";

/** Gives what answers a request for the agent's card. */
export function cardServer(agent: Agent, options: A2AHandlerOptions): (request: Request) => Response {
  const plain = cardOf(agent);
  const given = Object.entries(options.card ?? {}).filter(([, value]) => value !== undefined);
  const described = {
    ...plain,
    // The protocol requires a skill to have a tag.
    skills: plain.skills.map((skill) => ({ ...skill, tags: [skill.id] })),
    ...Object.fromEntries(given),
    capabilities: { streaming: true, pushNotifications: Boolean(options.push), extendedAgentCard: false },
  };
  const secured = Boolean(options.token ?? options.authenticate);
  const lastModified = new Date().toUTCString();

  return (request) => {
    const { origin, pathname } = new URL(request.url);
    const url = options.url ?? origin + pathname.slice(0, -CARD_PATH.length);
    const body = JSON.stringify({ ...described, ...reachedAt(url, secured, versionOf(request) !== "1.0") });
    const etag = `"${hashOf(body).number.toString(36)}"`;
    const headers = { etag, "last-modified": lastModified, "cache-control": "max-age=300", vary: "A2A-Version" };
    if (request.headers.get("if-none-match")?.includes(etag)) return new Response(null, { status: 304, headers });
    return new Response(request.method === "HEAD" ? null : body, {
      headers: { ...headers, "content-type": "application/json" },
    });
  };
}

/** A caller that does not ask for 1.0 may know either version, so it gets the fields of both. */
function reachedAt(url: string, secured: boolean, legacy: boolean): object {
  const bearer = { httpAuthSecurityScheme: { scheme: "Bearer" }, ...(legacy && { type: "http", scheme: "bearer" }) };
  return {
    supportedInterfaces: ["1.0", "0.3"].map((protocolVersion) => ({
      url,
      protocolBinding: "JSONRPC",
      protocolVersion,
    })),
    ...(secured && { securitySchemes: { bearer }, securityRequirements: [{ schemes: { bearer: { list: [] } } }] }),
    ...(legacy && { url, protocolVersion: "0.3.0", preferredTransport: "JSONRPC" }),
    ...(legacy && secured && { security: [{ bearer: [] }] }),
  };
}
