import {
  type AgentResult,
  isObject,
  type Recording,
  type RunEvent,
  SpineError,
  type ToolResult,
} from "../core/index.js";

/** Knows an answer that is only the error of a tool call. To a shell that is a failure, though the run completed. */
export class ToolFailures {
  readonly #byOutput = new Map<string, ToolResult>();

  see(event: RunEvent): void {
    if (event.type === "tool.end" && event.result.isError) this.#byOutput.set(event.result.output, event.result);
    // The same words from a model are its own answer.
    if (event.type === "model.end" && event.message?.content) this.#byOutput.delete(event.message.content);
  }

  /** Work that earlier attempts finished emits no events again. */
  recall({ paths }: Recording): void {
    for (const { start, outcome } of paths.values()) {
      const value = outcome?.type === "done" ? outcome.value : undefined;
      if (!isObject(value)) continue;
      if (start?.kind === "tool" && value.isError)
        this.#byOutput.set(String(value.output), value as unknown as ToolResult);
      if (start?.kind === "model" && isObject(value.message)) this.#byOutput.delete(String(value.message.content));
    }
  }

  judge(result: AgentResult): AgentResult {
    const failure = this.#byOutput.get(result.output);
    if (!failure || !result.ok) return result;
    const { tool, output, errorCode = "tool_failed" } = failure;
    const error = new SpineError(errorCode, output.replace(/^Error: /, ""), { context: { tool } });
    const { value: _value, ...fields } = result;
    return { ...fields, status: "failed", ok: false, error: error.toJSON() };
  }
}
