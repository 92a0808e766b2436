import { expect } from "vitest";
import { z } from "zod";
import { FunctionCallingAgent, functionTool, isSpineError, MockProvider, ScriptedProvider } from "./index.js";

/** A scripted reply that calls tools: `calls("a", ["b", { x: 1 }])`. */
export const calls = (...wanted) => ({
  toolCalls: wanted.map((call) => (typeof call === "string" ? { name: call } : { name: call[0], arguments: call[1] })),
});

export const tokens = (prompt_tokens, completion_tokens = 0) => ({
  prompt_tokens,
  completion_tokens,
  total_tokens: prompt_tokens + completion_tokens,
});

/** A tool with no arguments that counts its runs. */
export function tool(name, run = (_args, _context): unknown => `${name} done`, traits = {}) {
  const counted = {
    ...functionTool({
      name,
      description: name,
      parameters: z.looseObject({}),
      ...traits,
      run(args, context) {
        counted.runs++;
        return run(args, context);
      },
    }),
    runs: 0,
  };
  return counted;
}

export const add = functionTool({
  name: "add",
  description: "Adds two numbers.",
  parameters: z.object({ a: z.number(), b: z.number() }),
  run: ({ a, b }) => a + b,
});

export const scripted = (script, tools = [], options = {}, name = "agent") =>
  new FunctionCallingAgent(name, new ScriptedProvider(script), tools, options);

/** An agent that calls `wanted` once and then answers with the results. It holds no state, so it can be resumed. */
export const caller = (name, tools, wanted = tools.map((each) => each.name), options = {}) =>
  scripted(
    (messages) => (messages.at(-1).role === "tool" ? resultsIn(messages).join("|") : calls(...wanted)),
    tools,
    options,
    name,
  );

export const resultsIn = (messages) => messages.filter(({ role }) => role === "tool").map(({ content }) => content);

export async function failureOf(promise) {
  const error = await promise.then(
    (result) => expect.unreachable(`Expected a rejection, but got ${JSON.stringify(result)}`),
    (thrown) => thrown,
  );
  if (!isSpineError(error)) throw error;
  return error;
}

export async function expectValidHistory(messages) {
  await expect(new MockProvider().chat([...messages, { role: "user", content: "next" }])).resolves.toBeDefined();
}

/** A promise that the test settles. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return Object.assign(opened, { open });
}

export const never = () => new Promise(() => {});
export const tick = () => new Promise((resolve) => setImmediate(resolve));

export const chunk = (delta, finish_reason = null, usage = undefined) => ({
  id: "1",
  object: "chat.completion.chunk",
  created: 0,
  model: "m",
  choices: [{ index: 0, delta, finish_reason }],
  usage,
});

/** A provider that only streams, from a generator function. */
export const streaming = (stream, more = {}) => ({ name: "streaming", chat: never, stream, ...more });

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

export const approveAll = ({ pending }) => Object.fromEntries(pending.map(({ id }) => [id, { approved: true }]));

/** The options that resume `paused` as another process would: from its state as JSON text. */
export const resuming = (paused, decisions = approveAll(paused)) => ({
  resume: JSON.parse(JSON.stringify(paused.state)),
  decisions,
});
