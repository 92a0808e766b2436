export type {
  McpCaller,
  McpCompleter,
  McpElicitation,
  McpElicitationResult,
  McpLogLevel,
  McpRequestContext,
  McpSampling,
  McpSamplingResult,
  McpServedPrompt,
  McpServedResource,
  McpServiceOptions,
} from "./api.js";
export { McpService } from "./service.js";
