import type { Failure } from "../remote/index.js";

/** Converse is one API, but each model behind it refuses some part. These are the parts that have a way round. */
export interface Abilities {
  readonly system: boolean;
  readonly tools: boolean;
  readonly streamedTools: boolean;
  /** How far a call can be forced: to one tool, to any tool, or not at all. */
  readonly forcing: "tool" | "any" | "none";
  readonly resultStatus: boolean;
  readonly resultImages: boolean;
  /** Whether one turn may hold both tool results and other content. */
  readonly mixedTurns: boolean;
  readonly jsonSchema: boolean;
  /** Where a cache point may go. `text` is not among the tools, nor in a turn of tool results. */
  readonly cachePoints: "anywhere" | "text" | "nowhere";
  /** False when Claude cannot think because the turn under way began without its reasoning. */
  readonly thinking: boolean;
}

/** Claude 3, 4 and 4.1, and Amazon's own models. */
const NO_JSON_SCHEMA = /claude-(?:v2|instant|3|(?:sonnet|opus)-4-(?:1-|\d{8}))|amazon\./;

export function guessAbilities(model: string): Abilities {
  const claude = /claude/.test(model);
  const nova = /\bnova-/.test(model);
  return {
    system: !/titan-t|mistral-7b|mixtral/.test(model),
    tools: true,
    streamedTools: true,
    forcing: /claude-(?:fable|mythos)/.test(model) ? "none" : claude || nova ? "tool" : "any",
    resultStatus: claude || nova,
    resultImages: claude || nova,
    mixedTurns: !/\b(?:meta|mistral)\./.test(model),
    jsonSchema: !NO_JSON_SCHEMA.test(model),
    cachePoints: nova ? "text" : claude || !makerOf(model) ? "anywhere" : "nowhere",
    thinking: true,
  };
}

/** `anthropic` for `us.anthropic.claude-…`, or an ARN that ends so. `undefined` for a name that does not say. */
export function makerOf(model: string): string | undefined {
  return /(?:^|\/)(?:[a-z-]+\.)?([a-z\d]+)\.[a-z][^/]*$/.exec(model)?.[1];
}

const UNSUPPORTED = /(?:n't|not) support|unsupported|not permitted|not allow|extraneous/i;

/** No list of models stays current, but a refusal says what a model lacks. The first that matches counts. */
const LESSONS: readonly (readonly [subject: RegExp, complaint: RegExp, change: Partial<Abilities>])[] = [
  [/system messages/i, UNSUPPORTED, { system: false }],
  [/tool use in streaming/i, UNSUPPORTED, { streamedTools: false }],
  [/toolChoice\.tool/, UNSUPPORTED, { forcing: "any" }],
  [/toolChoice|tool_choice/, UNSUPPORTED, { forcing: "none" }],
  [/support tool use/i, UNSUPPORTED, { tools: false }],
  [/status field|toolResult\.status/, UNSUPPORTED, { resultStatus: false }],
  [/image.*tool ?result|tool ?result.*image/i, UNSUPPORTED, { resultImages: false }],
  [/tool result blocks/i, /in the same turn/i, { mixedTurns: false }],
  // A fault in one schema must not turn schemas off for every later request.
  [
    /^(?!.*\.schema\b).*(?:output_?config|output_format|textFormat|structured output)/is,
    UNSUPPORTED,
    { jsonSchema: false },
  ],
  [/prompt caching|cachePoint/i, UNSUPPORTED, { cachePoints: "nowhere" }],
  [/redacted_thinking/, /Expected .?thinking/, { thinking: false }],
];

export function lessonIn({ status, text }: Failure): Partial<Abilities> | undefined {
  if (status !== 400 && status !== 403) return undefined;
  return LESSONS.find(([subject, complaint]) => subject.test(text) && complaint.test(text))?.[2];
}
