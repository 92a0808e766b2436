import { getEventListeners } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { callTool, FunctionCallingAgent, ScriptedProvider } from "../../src/index.js";
import { failureOf, gate } from "../../src/runs.fixture.js";
import { connected, WAYS } from "./client.fixture.js";

const decide = (tool, input, paused, decision) =>
  callTool(tool, input, {
    resume: JSON.parse(JSON.stringify(paused.state)),
    decisions: { [paused.pending[0].id]: decision },
  });
const answerIn = ({ output }) => JSON.parse(output).answer;
const PATIENT = { timeout: 20_000 };

describe.each(WAYS)("$kind on $sdk, revision $revision", (way) => {
  test("progress, cancellation and list changes cross the wire, and no listener is left", async () => {
    const changed = gate();
    const { client, tool, log } = await connected(way, { onListChanged: changed.open });
    const { signal } = new AbortController();
    await client.callTool("change", {}, { signal });
    expect(await changed).toBe("tools");
    expect(getEventListeners(signal, "abort")).toEqual([]);

    const stop = new AbortController();
    const onEvent = (event) => event.type === "tool.progress" && stop.abort();
    expect((await failureOf(callTool(await tool("hangs"), {}, { signal: stop.signal, onEvent }))).code).toBe(
      "cancelled",
    );
    await vi.waitFor(() => expect(log()).toEqual(["hangs", "cancelled"]), PATIENT);
  });

  test("a form is a question, an approval is an approval, and nothing is sent twice", async () => {
    const { client, tool, log } = await connected(way);
    const age = await tool("age");
    const paused = await callTool(age, {});
    expect(paused.pending).toMatchObject([
      { kind: "question", tool: "age", input: { message: "How old, you?", requestedSchema: { required: ["age"] } } },
    ]);
    const again = await decide(age, {}, paused, { answer: "old" });
    expect(again.pending[0].input.error).toContain("did not fit");
    expect(answerIn(await decide(age, {}, again, { answer: "42" }))).toEqual({
      action: "accept",
      content: { age: 42 },
    });
    expect(log()).toEqual(["age:asked", "age:answered"]);
    expect(answerIn(await decide(age, {}, await callTool(age, {}), { approved: false }))).toEqual({
      action: "decline",
    });
    expect(JSON.parse((await client.callTool("age", {})).result).answer).toEqual({ action: "cancel" });

    const refund = await tool("refund");
    const waiting = await callTool(refund, { order: 7 });
    expect(waiting.pending).toMatchObject([{ kind: "approval", tool: "pay", input: { order: 7 } }]);
    expect(answerIn(await decide(refund, { order: 7 }, waiting, { approved: true })).content).toEqual({
      approved: true,
    });

    if (way.kind === "stdio" && way.revision === "2025") return;
    const both = await Promise.all(["Ann", "Bob"].map((who) => callTool(age, { who })));
    expect(both.map(({ pending }) => pending[0].input.message)).toEqual(["How old, Ann?", "How old, Bob?"]);
  });

  test("with another client, a 2026 call goes on and a 2025 call is in doubt", async () => {
    const { client, another, tool, log } = await connected(way);
    const paused = await callTool(await tool("age"), {});
    await client.close();
    const age = await tool("age", another());
    const resumed = await decide(age, {}, paused, { answer: { age: 3 } });
    if (way.revision === "auto")
      return expect(JSON.parse(resumed.output)).toMatchObject({ state: "kept", answer: { content: { age: 3 } } });
    expect(resumed.pending).toMatchObject([{ kind: "in_doubt", tool: "age", input: {} }]);
    expect(log()).toEqual(["age:asked"]);
    expect((await decide(age, {}, resumed, { result: "done" })).output).toBe("done");
    expect((await decide(age, {}, resumed, { retry: true })).pending).toMatchObject([{ kind: "question" }]);
  });

  test("sampling counts in the run's budget", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 1, total_tokens: 101 };
    const { tool } = await connected(way, { sampling: new ScriptedProvider(() => ({ content: "Because.", usage })) });
    const provider = new ScriptedProvider((messages) =>
      messages.length > 1 ? String(messages.at(-1).content) : { toolCalls: [{ name: "think", arguments: {} }] },
    );
    const agent = new FunctionCallingAgent("thinker", provider, [await tool("think")]);
    const result = await agent.step("go");
    expect(answerIn(result).content.text).toBe("Because.");
    expect(result.usage.total_tokens).toBeGreaterThan(100);
    expect((await failureOf(agent.step("go", { budget: { maxModelCalls: 2 } }))).code).toBe("budget_exceeded");
  });

  test("a restart fails the call in flight, which is not sent again, and the next call connects", async () => {
    const { client, log, restart } = await connected(way);
    const started = gate();
    const call = failureOf(client.callTool("hangs", {}, { onProgress: started.open }));
    await started;
    await restart();
    expect((await call).code).toBe("connection_lost");
    expect(await client.callTool("add", { a: 1, b: 1 })).toEqual({ sum: 2 });
    expect(log()).toEqual(["hangs"]);
    if (way.kind === "stdio") return;
    await restart();
    expect(await client.callTool("add", { a: 1, b: 2 })).toEqual({ sum: 3 });
  });
});
