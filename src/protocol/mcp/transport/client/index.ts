export type { McpConfigOptions } from "./load-config.js";
export { loadMcpConfig } from "./load-config.js";
export type { McpToolsOptions } from "./mcp-tools.js";
export { mcpTools } from "./mcp-tools.js";
export type { McpClientOptions, McpHttpClientOptions, McpOAuthOptions, McpStdioClientOptions } from "./options.js";
export { mcpClients } from "./registry.js";
export type { McpSkill, RemoteMcpClient } from "./remote-seam.js";
