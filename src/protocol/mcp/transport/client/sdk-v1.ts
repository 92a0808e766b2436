import { type JsonObject, missingDependency } from "../../../../core/index.js";
import { CLIENT_INFO, listChangedOption, NO_TIMEOUT, NO_VALIDATOR, type Sdk, type Transport } from "./sdk.js";
import { isSkillsMethod, skillsNeedV2 } from "./skills.js";

async function importPeer() {
  try {
    return {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/auth.js")),
      ...(await import("@modelcontextprotocol/sdk/client/auth-extensions.js")),
      ...(await import("@modelcontextprotocol/sdk/client/stdio.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      ...(await import("@modelcontextprotocol/sdk/server/auth/errors.js")),
      types: await import("@modelcontextprotocol/sdk/types.js"),
    };
  } catch (error) {
    throw missingDependency("@modelcontextprotocol/sdk", "An MCP client", error);
  }
}

export async function loadV1(): Promise<Sdk> {
  const { types, ...peer } = await importPeer();
  const results: Record<string, unknown> = {
    "tools/list": types.ListToolsResultSchema,
    "tools/call": types.CallToolResultSchema,
    "resources/list": types.ListResourcesResultSchema,
    "resources/templates/list": types.ListResourceTemplatesResultSchema,
    "resources/read": types.ReadResourceResultSchema,
    "prompts/list": types.ListPromptsResultSchema,
    "prompts/get": types.GetPromptResultSchema,
  };
  return {
    negotiates: false,
    client({ capabilities, onListChanged, answer }) {
      const listChanged = listChangedOption(onListChanged);
      const client = new peer.Client(CLIENT_INFO, { capabilities, jsonSchemaValidator: NO_VALIDATOR, listChanged });
      const handler = (ask: object, { signal }: { signal: AbortSignal }) =>
        answer(ask as never, signal) as Promise<never>;
      client.setRequestHandler(types.ElicitRequestSchema, handler);
      if (capabilities.sampling) client.setRequestHandler(types.CreateMessageRequestSchema, handler);
      return {
        connect: (transport) => client.connect(transport as never, { timeout: NO_TIMEOUT }),
        isModern: () => false,
        offers: (capability) => capability in (client.getServerCapabilities() ?? {}),
        request(method, params, signal): Promise<JsonObject> {
          if (isSkillsMethod(method)) return Promise.reject(skillsNeedV2());
          const schema = (results[method] ?? types.ResultSchema) as typeof types.ResultSchema;
          return client.request({ method, params }, schema, { signal, timeout: NO_TIMEOUT }) as Promise<JsonObject>;
        },
      };
    },
    http: (url, options) => new peer.StreamableHTTPClientTransport(url, options as never) as Transport,
    stdio: async (options) => new peer.StdioClientTransport(options) as Transport,
    finishAuth: (transport, callback) =>
      (transport as unknown as InstanceType<typeof peer.StreamableHTTPClientTransport>).finishAuth(
        callback.get("code") ?? "",
      ),
    machineProvider({ issuer: expectedIssuer, ...rest }) {
      const options = { ...rest, expectedIssuer };
      return "privateKey" in options
        ? new peer.PrivateKeyJwtProvider(options)
        : new peer.ClientCredentialsProvider(options);
    },
    isTool: (value) => types.ToolSchema.safeParse(value).success,
    isAuthError: (error) => error instanceof peer.UnauthorizedError || error instanceof peer.OAuthError,
    isRpcError: (error) => error instanceof types.McpError,
    statusOf: (error) => (error instanceof peer.StreamableHTTPError && Number(error.code) > 0 ? error.code : undefined),
  };
}
