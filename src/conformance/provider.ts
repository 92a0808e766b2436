import type { ChatMessage, ChatOptions, LlmProvider, ToolDefinition } from "../core/index.js";
import { collect, ensureRejects, ensureSame, ensureText, ensureUnchanged, samplesOr } from "./assertions.js";
import { ensureCompletion, joinChunks, meaningOf } from "./completions.js";
import type { Invariant, Trial } from "./invariant.js";

/** A request that the provider answers. */
export interface ProviderSample {
  readonly messages: readonly ChatMessage[];
  readonly options?: Omit<ChatOptions, "signal">;
}

type Ability = "cancellation" | "determinism" | "history-checks" | "streaming" | "tools";
type ProviderTrial = Trial<LlmProvider, ProviderSample>;

const GREETING: ProviderSample = {
  messages: [
    { role: "system", content: "Answer in a few words." },
    { role: "user", content: "Say hello." },
  ],
};

const ADD: ToolDefinition = {
  type: "function",
  function: {
    name: "add",
    description: "Adds two numbers.",
    parameters: { type: "object", properties: { a: { type: "number" }, b: { type: "number" } }, required: ["a", "b"] },
  },
};
/** Nine letters and digits: the one form of id that every vendor accepts. */
const CALL_ID = "call12345";
const QUESTION: ChatMessage = { role: "user", content: "What is 1 + 2?" };
const CALL: ChatMessage = {
  role: "assistant",
  content: null,
  tool_calls: [{ id: CALL_ID, type: "function", function: { name: "add", arguments: '{"a":1,"b":2}' } }],
};
const RESULT: ChatMessage = { role: "tool", tool_call_id: CALL_ID, content: "3" };
const withAdd = (...messages: ChatMessage[]): ProviderSample => ({ messages, options: { tools: [ADD] } });

type Send<T> = (provider: LlmProvider, sample: ProviderSample, signal: AbortSignal) => Promise<T>;

const chat = (provider: LlmProvider, { messages, options }: ProviderSample, signal: AbortSignal) =>
  provider.chat(messages, { ...options, signal });

const stream = (provider: LlmProvider, { messages, options }: ProviderSample, signal: AbortSignal) =>
  collect((provider as Required<LlmProvider>).stream(messages, { ...options, signal }));

/** Requests go out as copies, so that a provider that changes one cannot spoil it for the next check. */
const eachRequest = (
  trial: ProviderTrial,
  requests: readonly ProviderSample[],
  check: (request: ProviderSample) => unknown,
) => trial.each(requests, (request) => check(structuredClone(request)));

const eachSample = (trial: ProviderTrial, check: (request: ProviderSample) => unknown) =>
  eachRequest(trial, samplesOr(trial, [GREETING]), check);

function needStream(provider: LlmProvider, trial: ProviderTrial): void {
  if (!provider.stream) trial.skip("The provider has no stream().");
}

const keepsInput = (send: Send<unknown>, provider: LlmProvider, trial: ProviderTrial) =>
  eachSample(trial, (sample) => ensureUnchanged(sample, "the request", (copy) => send(provider, copy, trial.signal)));

const obeysAbort = (send: Send<unknown>, provider: LlmProvider, trial: ProviderTrial) =>
  eachSample(trial, (sample) =>
    ensureRejects("Given an aborted signal, the call", "cancelled", () => send(provider, sample, AbortSignal.abort())),
  );

/** An instance is sent each request once, so a script or a recording with one reply is enough. */
export const PROVIDER_INVARIANTS: readonly Invariant<LlmProvider, ProviderSample, Ability>[] = [
  {
    name: "names-itself",
    reason: "A provider has a name: errors and traces say with it which one was at work.",
    check: (provider) => ensureText(provider.name, "The provider's name"),
  },
  {
    name: "completes-well-formed",
    reason: "chat() gives an assistant message, a known finish reason and sound usage: loops and budgets act on them.",
    check: (provider, trial) =>
      eachSample(trial, async (sample) => ensureCompletion(await chat(provider, sample, trial.signal))),
  },
  {
    name: "keeps-input",
    reason: "chat() leaves its messages and options as they were: the agent goes on using them.",
    check: (provider, trial) => keepsInput(chat, provider, trial),
  },
  {
    name: "obeys-abort",
    reason: "chat() rejects with cancelled when its signal has aborted, so a stopped run spends nothing more.",
    needs: ["cancellation"],
    check: (provider, trial) => obeysAbort(chat, provider, trial),
  },
  {
    name: "accepts-tool-round-trip",
    reason: "A history with a tool call and its result is answered: every turn of a tool loop sends one.",
    needs: ["tools"],
    check: (provider, trial) =>
      eachRequest(trial, [withAdd(QUESTION, CALL, RESULT)], async (request) =>
        ensureCompletion(await chat(provider, request, trial.signal)),
      ),
  },
  {
    name: "refuses-invalid-history",
    reason:
      "An orphaned result or an unanswered call is invalid_request, so no test passes on what production refuses.",
    needs: ["tools", "history-checks"],
    check: (provider, trial) =>
      eachRequest(trial, [withAdd(QUESTION, RESULT), withAdd(QUESTION, CALL, QUESTION)], (request) =>
        ensureRejects("chat()", "invalid_request", () => chat(provider, request, trial.signal)),
      ),
  },
  {
    name: "streams-well-formed",
    reason: "The chunks of stream() join into a well-formed completion: with no finish reason it counts as cut off.",
    needs: ["streaming"],
    check(provider, trial) {
      needStream(provider, trial);
      return eachSample(trial, async (sample) =>
        ensureCompletion(joinChunks(await stream(provider, sample, trial.signal), provider.name)),
      );
    },
  },
  {
    name: "stream-agrees-with-chat",
    reason: "stream() gives the same message as chat(), so watching a run does not change it.",
    needs: ["streaming", "determinism"],
    async check(provider, trial) {
      needStream(provider, trial);
      const twin = await trial.make();
      await eachSample(trial, async (sample) => {
        const whole = await chat(provider, structuredClone(sample), trial.signal);
        const joined = joinChunks(await stream(twin, sample, trial.signal), provider.name);
        ensureSame(meaningOf(joined), meaningOf(whole), "The streamed answer");
      });
    },
  },
  {
    name: "stream-keeps-input",
    reason: "stream() leaves its messages and options as they were: the agent goes on using them.",
    needs: ["streaming"],
    check(provider, trial) {
      needStream(provider, trial);
      return keepsInput(stream, provider, trial);
    },
  },
  {
    name: "stream-obeys-abort",
    reason: "stream() fails with cancelled when its signal has aborted, so a stopped run spends nothing more.",
    needs: ["streaming", "cancellation"],
    check(provider, trial) {
      needStream(provider, trial);
      return obeysAbort(stream, provider, trial);
    },
  },
];
