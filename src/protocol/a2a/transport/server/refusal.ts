const CODES = {
  PARSE_ERROR: -32700,
  INVALID_REQUEST: -32600,
  METHOD_NOT_FOUND: -32601,
  INVALID_PARAMS: -32602,
  INTERNAL_ERROR: -32603,
  TASK_NOT_FOUND: -32001,
  TASK_NOT_CANCELABLE: -32002,
  PUSH_NOTIFICATION_NOT_SUPPORTED: -32003,
  UNSUPPORTED_OPERATION: -32004,
  CONTENT_TYPE_NOT_SUPPORTED: -32005,
  VERSION_NOT_SUPPORTED: -32009,
};

/** An error whose text is written for the caller. No other error's text is sent. */
export class Refusal extends Error {
  readonly reason: keyof typeof CODES;
  readonly httpStatus: number;

  constructor(reason: keyof typeof CODES, message: string, httpStatus = 200) {
    super(message);
    this.httpStatus = httpStatus;
    this.reason = reason;
  }

  /** As a JSON-RPC error. Protocol 0.3 has no `ErrorInfo`. */
  toWire({ withInfo }: { readonly withInfo: boolean }): object {
    const { reason, message } = this;
    const info = { "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason, domain: "a2a-protocol.org" };
    return { code: CODES[reason], message, ...(withInfo && { data: [info] }) };
  }
}

export function checkParams(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Refusal("INVALID_PARAMS", message);
}

/** HTTP 503 tells clients and proxies that the same call may work later. */
export const closing = (): Refusal => new Refusal("INTERNAL_ERROR", "The server is closing. Try again later.", 503);

/** The same whether there is no such task or it is someone else's. */
export const noSuchTask = (): Refusal =>
  new Refusal("TASK_NOT_FOUND", "There is no such task. Check its id, or leave taskId out to start one.");
