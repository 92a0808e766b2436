import type { JsonObject, JsonSchema, ToolContext } from "../../core/index.js";

/** A tool as an MCP server lists it. */
export interface McpTool {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  /** Describes an object. A listed tool always has one. */
  readonly inputSchema?: JsonSchema;
  readonly outputSchema?: JsonSchema;
  /** The server's own claims, such as `readOnlyHint`. Nothing is allowed or approved on their word. */
  readonly annotations?: JsonObject;
}

/** `data` and `blob` are base64. */
export type McpContent =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "image" | "audio"; readonly data: string; readonly mimeType: string }
  | { readonly type: "resource_link"; readonly uri: string; readonly name: string; readonly mimeType?: string }
  | {
      readonly type: "resource";
      readonly resource: {
        readonly uri: string;
        readonly mimeType?: string;
        readonly text?: string;
        readonly blob?: string;
      };
    };

export interface McpToolResult {
  readonly content: readonly McpContent[];
  readonly structuredContent?: JsonObject;
  readonly isError?: boolean;
}

export interface McpProgress {
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
}

export interface McpCallOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: McpProgress) => void;
  /** @internal The tool call that this is the whole of. What the server asks for is asked in its run. */
  readonly caller?: { readonly tool: string; readonly context: ToolContext };
}

export interface McpHandlerContext {
  readonly signal: AbortSignal;
  progress(progress: McpProgress): void;
}

/**
 * Returns an `McpToolResult`, or a value to make one from: a string is text, an object is `structuredContent`, and
 * anything else is `{ result }`. A throw gives `isError`.
 */
export type McpHandler = (args: JsonObject, context: McpHandlerContext) => unknown;

export interface McpServer {
  registerTool(tool: McpTool, handler: McpHandler): void;
}

/** Every method but `close` rejects with `cancelled` once its signal aborts, and with `closed` after `close`. */
export interface McpClient {
  listTools(options?: Pick<McpCallOptions, "signal">): Promise<McpTool[]>;
  /** MCP's own result. A tool that fails, or is given invalid arguments, has `isError`; an unknown one rejects. */
  callToolResult(name: string, args: JsonObject, options?: McpCallOptions): Promise<McpToolResult>;
  /** The result's `structuredContent`, or else `{ result: text }`. `isError` rejects with `tool_failed`. */
  callTool(name: string, args: JsonObject, options?: McpCallOptions): Promise<JsonObject>;
  /** Calls in flight reject. Closing twice is fine. */
  close(): Promise<void>;
}
