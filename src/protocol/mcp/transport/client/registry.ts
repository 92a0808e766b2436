import { Registry } from "../../../../core/index.js";
import { type McpClient, OfflineMcpStub } from "../../index.js";
import { httpEndpoint } from "./http-endpoint.js";
import type { McpHttpClientOptions, McpStdioClientOptions } from "./options.js";
import { RemoteClient } from "./remote-client.js";
import type { RemoteMcpClient } from "./remote-seam.js";
import { stdioEndpoint } from "./stdio-endpoint.js";

interface BuiltIn {
  make(spec: "offline"): OfflineMcpStub;
  make(spec: "stdio", options: McpStdioClientOptions): RemoteMcpClient;
  make(spec: "http", options: McpHttpClientOptions): RemoteMcpClient;
}

export const mcpClients = /* @__PURE__ */ new Registry<McpClient>("MCP client", {
  offline: () => new OfflineMcpStub(),
  stdio: (options: McpStdioClientOptions, command = options.command) =>
    new RemoteClient(stdioEndpoint({ ...options, command }), options),
  http: (options: McpHttpClientOptions, url?: string) =>
    new RemoteClient(httpEndpoint({ ...options, url: url ?? options.url }), options),
}) as BuiltIn & Registry<McpClient>;
