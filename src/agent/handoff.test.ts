import { expect, test } from "vitest";
import { FunctionAgent, FunctionCallingAgent, LlmAgent, ScriptedProvider } from "../index.js";
import { caller, calls, expectValidHistory, failureOf, resultsIn, scripted, tokens, tool } from "../runs.fixture.js";

const saying = (name) => new LlmAgent(name, new ScriptedProvider(() => `${name} here`));
const triage = (turn, handoffs, tools = [], options = {}) =>
  scripted([{ ...turn, usage: tokens(1) }], tools, { handoffs, instructions: "Route.", ...options }, "triage");

test("the target goes on with the conversation, under its own instructions, after every call is answered", async () => {
  const provider = new ScriptedProvider([{ content: "Refunded.", usage: tokens(2) }]);
  const billing = new LlmAgent("billing", provider, { instructions: "Bill." });
  const history = [{ role: "user", content: "earlier" }];
  const result = await triage(calls("transfer_to_billing", "look"), [billing], [tool("look")]).step("Refund me", {
    history,
  });

  expect(result).toMatchObject({ agent: "billing", output: "Refunded.", usage: tokens(3) });
  expect(result.messages.map(({ content }) => content)).toEqual([
    "Refund me",
    null,
    "Transferred to billing.",
    "look done",
    "Refunded.",
  ]);
  expect(provider.requests[0].messages).toEqual([
    { role: "system", content: "Bill." },
    ...history,
    ...result.messages.slice(0, -1),
  ]);
});

test("of two handoffs the first wins, and the other is told so", async () => {
  const result = await triage(calls("transfer_to_b", "transfer_to_a"), [saying("a"), saying("b")]).step("go");
  expect(result.agent).toBe("b");
  expect(resultsIn(result.messages)[1]).toContain("already transferred to b");
});

test("a guard can refuse a handoff, and guards follow one", async () => {
  const wipe = tool("wipe");
  const hooks = [{ name: "g", guard: ({ tool: { name } }) => (name === "transfer_to_b" ? "allow" : { deny: "no" }) }];
  const b = scripted([calls("wipe"), "tried"], [wipe], {}, "b");
  const result = await triage(calls("transfer_to_a", "transfer_to_b"), [saying("a"), b], [], { hooks }).step("go");
  expect([result.agent, wipe.runs]).toEqual(["b", 0]);
});

test.each([
  ["a FunctionAgent", new FunctionAgent("x", (task) => `${task}!`)],
  ["a bare agent", { name: "x", step: async (task) => ({ output: `${task}!` }) }],
  ["a wrapper", { name: "x", step: (task) => new FunctionAgent("x", () => `${task}!`).step(task) }],
])("%s can be the target", async (_what, target) => {
  const result = await triage(calls("transfer_to_x"), [target]).step("go");
  expect(result.messages.map(({ content }) => content)).toEqual(["go", null, "Transferred to x.", "go!"]);
});

test("when the target fails, its work is in the result", async () => {
  const target = scripted(() => calls("t"), [tool("t")], { maxSteps: 1 }, "x");
  const error = await failureOf(triage(calls("transfer_to_x"), [target]).step("go"));
  expect([error.context.agent, resultsIn(error.result.messages)]).toEqual(["x", ["Transferred to x.", "t done"]]);
  await expectValidHistory(error.result.messages);
});

test("two agents that hand off to each other for ever stop at maxSteps", async () => {
  const passing = (name, other, handoffs) =>
    new FunctionCallingAgent(name, new ScriptedProvider(() => calls(`transfer_to_${other}`)), [], {
      handoffs,
      maxSteps: 5,
    });
  const ping = passing("ping", "pong", () => [pong]);
  const pong = passing("pong", "ping", [ping]);
  const error = await failureOf(ping.step("go"));
  expect([error.code, resultsIn(error.result.messages).length]).toEqual(["max_steps", 6]);
  await expectValidHistory(error.result.messages);
});

test("a handoff and a tool may not share a name", () => {
  expect(() => caller("a", [tool("transfer_to_b")], [], { handoffs: [saying("b")] })).toThrow("two tools named");
});

test("a handoff that an endsRun tool overtakes is told so", async () => {
  const result = await triage(
    calls("transfer_to_b", "end"),
    [saying("b")],
    [tool("end", undefined, { endsRun: true })],
  ).step("go");
  expect([result.agent, ...resultsIn(result.messages)]).toEqual([
    "triage",
    'Not transferred: "end" ended the run.',
    "end done",
  ]);
});
