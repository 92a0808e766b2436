import { type JsonSchema, SpineError, type Tool, type ToolContext, type ToolResult } from "../core/index.js";
import { errorResult, resultOf } from "./tool-result.js";

export interface Question {
  readonly question: string;
  /** Suggestions. The person may still answer something else. */
  readonly choices?: readonly string[];
}

/** Lets a model ask the user. The run pauses with a `question` whose input is the `Question`; its answer is the result. */
export class AskUserTool implements Tool<Question> {
  readonly name = "ask_user";
  readonly description =
    "Asks the user a question and waits for the answer. Use it only for what you cannot find out yourself.";
  readonly parameters: JsonSchema = {
    type: "object",
    properties: {
      question: { type: "string", minLength: 1 },
      choices: { type: "array", items: { type: "string" }, description: "Answers to choose from, if there are few." },
    },
    required: ["question"],
    additionalProperties: false,
  };
  readonly reentrant = true;
  readonly access = "read";

  async run({ question, choices }: Question, context?: ToolContext): Promise<ToolResult> {
    if (!context?.run)
      throw new SpineError("tool_failed", "ask_user pauses a run, so call it from an agent or with callTool().");
    const input = choices?.length ? { question, choices } : { question };
    const decision = await context.run.ask("answer", { tool: this.name, toolCallId: context.toolCallId, input });
    if ("answer" in decision) return resultOf(this.name, decision.answer);
    const reason = "reason" in decision && decision.reason ? ` Reason: ${decision.reason}` : "";
    return errorResult(this.name, "denied", `The user declined to answer.${reason}`);
  }
}
