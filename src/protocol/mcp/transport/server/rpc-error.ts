export const RPC = {
  refused: -32000,
  resourceNotFound: -32002,
  missingCapability: -32021,
  invalidParams: -32602,
  internal: -32603,
  parse: -32700,
} as const;

/** A JSON-RPC error whose text is written for the caller. Both SDKs send `code`, `message` and `data` as they are. */
export class RpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export function errorResponse(status: number, message: string, code: number = RPC.refused): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status });
}
