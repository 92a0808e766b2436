import { type JsonObject, missingDependency } from "../../../../core/index.js";
import { CLIENT_INFO, listChangedOption, NO_TIMEOUT, NO_VALIDATOR, type Sdk, type Transport } from "./sdk.js";
import { isSkillsMethod, requestSkills } from "./skills.js";

const MODES = { auto: "auto", 2025: "legacy", 2026: { pin: "2026-07-28" } } as const;

const missing = (error: unknown) => missingDependency("@modelcontextprotocol/client", "An MCP client", error);

async function importPeer() {
  try {
    return await import("@modelcontextprotocol/client");
  } catch (error) {
    throw missing(error);
  }
}

export async function loadV2(): Promise<Sdk> {
  const peer = await importPeer();
  return {
    negotiates: true,
    client({ revision, capabilities, probeTimeoutMs, onListChanged, warn, answer }) {
      const client = new peer.Client(CLIENT_INFO, {
        capabilities,
        versionNegotiation: { mode: MODES[revision], probe: { timeoutMs: probeTimeoutMs } },
        jsonSchemaValidator: NO_VALIDATOR,
        listChanged: listChangedOption(onListChanged),
        listMaxPages: 1000,
        logger: { debug() {}, warn: (message) => warn(String(message)) },
      });
      const handler = (ask: object, context: { mcpReq: { signal: AbortSignal } }) =>
        answer(ask as never, context.mcpReq.signal) as Promise<never>;
      client.setRequestHandler("elicitation/create", handler);
      if (capabilities.sampling) client.setRequestHandler("sampling/createMessage", handler);
      return {
        connect: (transport) => client.connect(transport as never, { timeout: NO_TIMEOUT }),
        isModern: () => client.getProtocolEra() === "modern",
        offers: (capability) => capability in (client.getServerCapabilities() ?? {}),
        async request(method, params, signal, tool) {
          if (isSkillsMethod(method))
            return requestSkills(client, method, params ?? {}, { signal, timeout: NO_TIMEOUT });
          const options = { signal, timeout: NO_TIMEOUT, allowInputRequired: true };
          // These two methods, unlike a bare request, mirror arguments into headers as 2026 demands.
          if (method === "tools/list")
            return (await client.listTools(params, { ...options, cacheMode: "bypass" })) as JsonObject;
          if (!tool) return (await client.request({ method, params } as never, options)) as JsonObject;
          const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as never;
          return (await client.callTool(params as never, { ...options, toolDefinition })) as JsonObject;
        },
      };
    },
    http: (url, options) => new peer.StreamableHTTPClientTransport(url, options as never) as Transport,
    async stdio(options) {
      try {
        const { StdioClientTransport } = await import("@modelcontextprotocol/client/stdio");
        return new StdioClientTransport(options) as Transport;
      } catch (error) {
        throw missing(error);
      }
    },
    finishAuth: (transport, callback) =>
      (transport as unknown as InstanceType<typeof peer.StreamableHTTPClientTransport>).finishAuth(callback),
    machineProvider: ({ issuer: expectedIssuer, ...options }) =>
      "privateKey" in options
        ? new peer.PrivateKeyJwtProvider({ ...options, expectedIssuer })
        : new peer.ClientCredentialsProvider({ ...options, expectedIssuer }),
    dpopSession: () => peer.DpopSession.create(),
    isTool: (value) => peer.isSpecType.Tool(value),
    isAuthError: (error) =>
      [peer.UnauthorizedError, peer.OAuthError, peer.OAuthClientFlowError].some((kind) => error instanceof kind),
    isRpcError: (error) => error instanceof peer.ProtocolError,
    statusOf: (error) => (error instanceof peer.SdkHttpError ? error.status : undefined),
  };
}
