import type { JsonObject } from "../../../../core/index.js";
import { LONGEST_MS } from "../../../../core/index.js";
import type { McpTool } from "../../index.js";
import type { MachineOptions, McpClientOptions } from "./options.js";

/** A JSON-RPC message. */
export interface Message {
  readonly jsonrpc: "2.0";
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: JsonObject;
  readonly result?: JsonObject;
  readonly error?: { readonly code: number; readonly message: string };
}

/** What both SDKs ask of a transport. */
export interface Transport {
  onmessage?: (message: Message) => void;
  onerror?: (error: Error) => void;
  onclose?: () => void;
  readonly sessionId?: string;
  readonly hasPerRequestStream?: boolean;
  readonly pid?: number | null;
  /** How the server's process ended. */
  readonly ending?: string;
  start(): Promise<void>;
  send(message: Message, options?: object): Promise<void>;
  close(): Promise<void>;
  setProtocolVersion?(version: string): void;
  terminateSession?(): Promise<void>;
}

/** Something that a server asks of its client. */
export interface Ask {
  readonly method: string;
  readonly params?: JsonObject;
}

export interface ClientSetup {
  readonly revision: NonNullable<McpClientOptions["revision"]>;
  readonly capabilities: {
    readonly elicitation: { form: Record<string, never> };
    readonly sampling?: Record<string, never>;
  };
  readonly probeTimeoutMs: number | undefined;
  readonly onListChanged: McpClientOptions["onListChanged"];
  warn(message: string): void;
  answer(ask: Ask, signal: AbortSignal): Promise<JsonObject>;
}

export interface SdkClient {
  connect(transport: Transport): Promise<void>;
  /** Whether the revision agreed on is 2026 or later. */
  isModern(): boolean;
  offers(capability: string): boolean;
  /** `tool` is the definition of the tool that a `tools/call` names. */
  request(method: string, params: JsonObject | undefined, signal: AbortSignal, tool?: McpTool): Promise<JsonObject>;
}

/** All that differs between the two lines of the official SDK. */
export interface Sdk {
  /** Whether it asks a server for its revisions before greeting it. */
  readonly negotiates: boolean;
  client(setup: ClientSetup): SdkClient;
  http(url: URL, options: { fetch: typeof fetch; authProvider?: object }): Transport;
  stdio(options: {
    command: string;
    args: string[];
    env: Record<string, string>;
    cwd?: string;
    stderr: "inherit" | "ignore";
  }): Promise<Transport>;
  /** Trades the code that a sign-in gave for tokens. */
  finishAuth(transport: Transport, callback: URLSearchParams): Promise<void>;
  machineProvider(options: MachineOptions): object;
  dpopSession?(): Promise<object>;
  isTool(value: unknown): boolean;
  isAuthError(error: unknown): boolean;
  /** Whether the server answered with this error. */
  isRpcError(error: unknown): boolean;
  statusOf(error: unknown): number | undefined;
}

export const CLIENT_INFO = { name: "spineagent", version: "1" };

/** The deadlines are ours. An SDK given `Infinity` would time out at once. */
export const NO_TIMEOUT = LONGEST_MS;

/** Results are checked here and not by the SDK, where one schema that does not compile fails a whole list. */
export const NO_VALIDATOR = {
  getValidator: () => (data: unknown) => ({ valid: true as const, data: data as never, errorMessage: undefined }),
};

export function listChangedOption(listener: McpClientOptions["onListChanged"]) {
  if (!listener) return undefined;
  const on = (list: Parameters<typeof listener>[0]) => ({
    autoRefresh: false,
    debounceMs: 0,
    onChanged: () => listener(list),
  });
  return { tools: on("tools"), resources: on("resources"), prompts: on("prompts") };
}
