import { checkConfig } from "../../core/index.js";
import { type Failure, isMistralModel } from "../remote/index.js";
import { hostOf, isAzureHost, isOpenAIHost } from "./endpoint.js";
import { type PresetName, presetNamed } from "./presets.js";

/** The points on which servers that speak OpenAI's APIs differ. */
export interface Dialect {
  /** The request field that carries `maxTokens`. */
  readonly maxTokensField: "max_tokens" | "max_completion_tokens";
  /** Whether a stream asks for usage with `stream_options`. */
  readonly streamOptions: boolean;
  /** Whether `json_schema` output exists. If not, `json_object` is asked for and the schema goes in the prompt. */
  readonly jsonSchema: boolean;
  /** Whether call ids must be nine letters or digits. */
  readonly shortCallIds: boolean;
  /** Whether only the model may speak after a tool's result, and a history may not end with its message. */
  readonly strictTurns: boolean;
  /** Whether reasoning goes back to the model that gave it. `required` adds a blank one to other models' calls. */
  readonly returnReasoning: "never" | "own" | "required";
  /** Whether calls from other models need a stand-in for Gemini's thought signature. */
  readonly signedCalls: boolean;
  /** Whether a leading `<think>` block in the text is reasoning. */
  readonly thinkTags: boolean;
  /** Whether the Responses API is asked to include encrypted reasoning. */
  readonly encryptedReasoning: boolean;
}

/** A preset says who is behind an address, such as a proxy's. On Azure, the resource's own host says more. */
function vendorHost(host: string, preset: PresetName): string {
  if (preset === "azure") return isAzureHost(host) ? host : "resource.openai.azure.com";
  return preset === "openai" ? host : hostOf(presetNamed(preset).address);
}

export function guessDialect(serverHost: string, model: string, preset: PresetName = "openai"): Dialect {
  const host = vendorHost(serverHost, preset);
  const at = (domain: RegExp) => domain.test(`.${host}`);
  const mistral = at(/\.mistral\.ai$/);
  const mistralModel = mistral || isMistralModel(model);
  const deepseek = at(/\.deepseek\.com$/);
  const reasons = /^(?:o\d|gpt-[5-9])/.test(model);
  const current = isOpenAIHost(host) || (isAzureHost(host) && host.includes(".openai.")) || reasons;
  return {
    maxTokensField: current ? "max_completion_tokens" : "max_tokens",
    streamOptions: !mistral,
    jsonSchema: !deepseek,
    shortCallIds: mistralModel,
    strictTurns: mistralModel,
    returnReasoning: deepseek || at(/\.moonshot\.(?:ai|cn)$/) ? "required" : "own",
    signedCalls: at(/[.-](?:generativelanguage|aiplatform)\.googleapis\.com$/),
    thinkTags: !isOpenAIHost(host),
    encryptedReasoning: true,
  };
}

const UNKNOWN = /unsupported|not supported|unknown|unrecognized|not permitted|not allowed|extra_forbidden|unavailable/i;
/** A fault in one schema must not turn schemas off for every later request. */
const NO_SUCH_FORMAT = /^(?!.*(?:invalid (?:json )?schema|keyword)).*(?:not support|unsupported|unavailable)/is;

/** An address says nothing of what is behind a gateway, but a refusal does. The first that matches counts. */
const LESSONS: readonly (readonly [subject: RegExp, complaint: RegExp, change: Partial<Dialect>])[] = [
  [/\bmax_tokens\b/, /use .?max_completion_tokens/i, { maxTokensField: "max_completion_tokens" }],
  [/max_completion_tokens/, UNKNOWN, { maxTokensField: "max_tokens" }],
  [/stream_options/, UNKNOWN, { streamOptions: false }],
  [/response_format.{0,20}type|json_schema/i, NO_SUCH_FORMAT, { jsonSchema: false }],
  [/tool.call.id|tool_calls\S{0,6}\.id/i, /length|too long|pattern/i, { shortCallIds: true }],
  [/\brole\b/, /role .{0,2}user.{0,2} after role .{0,2}tool|expected last role user or tool/i, { strictTurns: true }],
  [/reasoning_content/, /missing|must be passed back/i, { returnReasoning: "required" }],
  [/encrypted.content|['"`]include['"`]/i, UNKNOWN, { encryptedReasoning: false }],
  [/\breasoning(?:_content|_details)?\b/, UNKNOWN, { returnReasoning: "never" }],
  [/thought.signature/i, /missing/i, { signedCalls: true }],
];

/** The change of dialect that would avoid this refusal, if there is one. */
export function lessonIn({ status, text }: Failure): Partial<Dialect> | undefined {
  if (status !== 400 && status !== 422) return undefined;
  return LESSONS.find(([subject, complaint]) => subject.test(text) && complaint.test(text))?.[2];
}

export function checkDialect(dialect: Partial<Dialect> = {}): void {
  const flag = [true, false];
  const choices: Record<string, readonly unknown[]> = {
    maxTokensField: ["max_tokens", "max_completion_tokens"],
    streamOptions: flag,
    jsonSchema: flag,
    shortCallIds: flag,
    strictTurns: flag,
    returnReasoning: ["never", "own", "required"],
    signedCalls: flag,
    thinkTags: flag,
    encryptedReasoning: flag,
  } satisfies Record<keyof Dialect, unknown>;
  for (const [key, value] of Object.entries(dialect)) {
    const known = Object.keys(choices);
    checkConfig(known.includes(key), `dialect has no setting "${key}". Choose from ${known.join(", ")}.`);
    checkConfig(choices[key]?.includes(value), `dialect.${key} must be one of ${choices[key]?.join(", ")}.`);
  }
}
