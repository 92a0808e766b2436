import { isInterrupt, isSpineError, type JsonObject, type RunNode, SpineError } from "../../../../core/index.js";
import type { McpCallOptions } from "../../index.js";
import { Deadline } from "./deadline.js";
import { OpenCall, type Turn } from "./open-call.js";
import type { Ask } from "./sdk.js";

/** Sends the request, with these parameters added to its own. */
export type Send = (more: JsonObject, call: OpenCall, signal: AbortSignal) => Promise<JsonObject>;
export type Answer = (ask: Ask, key: string, options: McpCallOptions) => Promise<JsonObject>;

const MAX_ROUNDS = 100;

/**
 * Takes requests through all that the server asks on the way. In a run each leg is an effect, so a resume sends none
 * of them again. A crash in mid-leg leaves the tool call as a whole in doubt, as with any tool.
 */
export class Exchanges {
  readonly #parked = new Map<string, { readonly call: OpenCall; readonly expiry: Deadline }>();
  readonly #answer: Answer;
  readonly #pauseTimeoutMs: number;

  constructor(answer: Answer, pauseTimeoutMs: number) {
    this.#answer = answer;
    this.#pauseTimeoutMs = pauseTimeoutMs;
  }

  /** `input` is what a person is shown if the call is in doubt. */
  async complete(send: Send, input: unknown, options: McpCallOptions): Promise<JsonObject> {
    const { tool, context } = options.caller ?? {};
    const run = context?.run as RunNode | undefined;
    // A tool of the user's may hand its own context to several MCP tools.
    const name = run?.uniqueKey("mcp") ?? "mcp";
    // Two runs may be given one runId, but never one nonce.
    const owner = { run: run?.root.journal.header.nonce, principal: run?.principal?.id };
    const begin = (more: JsonObject) => () =>
      this.#wait(new OpenCall(owner, (call, signal) => send(more, call, signal)), options);
    let leg: () => Promise<Turn | null> = begin({});
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const key = `${name}:${round}`;
      const turn: Turn | null = await (context ? context.run.effect(key, leg) : leg());
      if (turn && "result" in turn) return turn.result;
      if (turn) {
        const { state, callId } = turn;
        const answers = await this.#answerAll(turn, key, options);
        const inputResponses = Object.keys(answers).length > 0 && { inputResponses: answers };
        leg = callId
          ? () => this.#goOn(callId, answers.ask ?? {}, options)
          : begin({ ...inputResponses, ...(state !== undefined && { requestState: state }) });
        continue;
      }
      const doubt = { kind: "in_doubt", tool, toolCallId: context?.toolCallId, input } as const;
      const decision = await context?.run.ask(`${key}:in-doubt`, doubt);
      if (decision && "result" in decision) return givenResult(decision.result);
      if (!decision || !("retry" in decision)) {
        throw new SpineError(
          "connection_lost",
          "The connection that held this call was lost, so its outcome is unknown.",
        );
      }
      leg = begin({});
    }
    throw new SpineError(
      "bad_response",
      `The MCP server still asked for input after ${MAX_ROUNDS} rounds. Tell its operator.`,
    );
  }

  close(): void {
    for (const id of this.#parked.keys()) this.#take(id)?.drop();
  }

  async #answerAll({ asks, callId }: Exclude<Turn, { result: unknown }>, key: string, options: McpCallOptions) {
    try {
      const answering = Object.entries(asks).map(async ([name, ask]) => [
        name,
        await this.#answer(ask, `${key}:${name}`, options),
      ]);
      return Object.fromEntries(await Promise.all(answering)) as Record<string, JsonObject>;
    } catch (error) {
      if (callId && !isInterrupt(error)) this.#take(callId)?.drop();
      throw error;
    }
  }

  async #wait(call: OpenCall, options: McpCallOptions): Promise<Turn> {
    try {
      const turn = await call.next(options);
      if ("asks" in turn && turn.callId) {
        const expiry = new Deadline();
        expiry.start(this.#pauseTimeoutMs, () => this.#take(call.id)?.drop());
        this.#parked.set(call.id, { call, expiry });
      }
      return turn;
    } catch (error) {
      call.drop();
      throw error;
    }
  }

  /** `null` when the call is gone: its connection was lost, or is another process's. */
  async #goOn(callId: string, answer: JsonObject, options: McpCallOptions): Promise<Turn | null> {
    const call = this.#take(callId);
    if (!call) return null;
    call.answer(answer);
    try {
      return await this.#wait(call, options);
    } catch (error) {
      if (isSpineError(error) && error.code === "connection_lost") return null;
      throw error;
    }
  }

  #take(id: string): OpenCall | undefined {
    const parked = this.#parked.get(id);
    this.#parked.delete(id);
    parked?.expiry.stop();
    return parked?.call;
  }
}

function givenResult(result: unknown): JsonObject {
  return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] };
}
