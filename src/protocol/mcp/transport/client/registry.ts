import { Registry } from "../../../../core/index.js";
import { type McpClient, OfflineMcpStub } from "../../index.js";

export const mcpClients: Registry<McpClient> = /* @__PURE__ */ new Registry<McpClient>("MCP client", {
  offline: () => new OfflineMcpStub(),
});
