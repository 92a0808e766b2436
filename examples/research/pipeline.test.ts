// Tests the exported agent as it is, with no key and no network: `npx tsx --test examples/research/pipeline.test.ts`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { callTool, type Script, ScriptedProvider, textOf, withProvider } from "spineagent";
import { budget, research, searchNotes } from "./pipeline.js";

const finding = JSON.stringify({ answer: "Yes.", sources: ["n1"] });

/** Scripts each agent's model. The researchers run in parallel, so theirs should be a function, not a list. */
function offline(researcher: Script) {
  const writer = new ScriptedProvider([JSON.stringify({ title: "Title", summary: "Summary" })]);
  const hooks = [
    withProvider(new ScriptedProvider([JSON.stringify({ questions: ["Cheap?", "Quiet?"] })]), { agent: "planner" }),
    withProvider(new ScriptedProvider(researcher), { agent: "researcher" }),
    withProvider(writer, { agent: "writer" }),
  ];
  return { writer, options: { hooks, budget } };
}

test("every question is researched, and the writer is given the findings", async () => {
  const { writer, options } = offline(() => finding);
  const result = await research.step("Heat pumps", options);

  assert.ok(result.ok);
  assert.equal(result.value.title, "Title");
  assert.deepEqual(result.value.findings, [
    { question: "Cheap?", answer: "Yes.", sources: ["n1"] },
    { question: "Quiet?", answer: "Yes.", sources: ["n1"] },
  ]);
  assert.match(textOf(writer.requests[0]?.messages.at(-1)?.content), /Cheap\?.*Quiet\?/);
});

test("a researcher that fails costs one finding, not the report", async () => {
  const { options } = offline((messages) => (messages.at(-1)?.content === "Quiet?" ? new Error("Down.") : finding));
  const result = await research.step("Heat pumps", options);

  assert.ok(result.ok);
  assert.equal(result.value.findings.length, 1);
  assert.deepEqual(result.value.unanswered, ["Quiet?"]);
});

test("the cost cap stops the run before the writer starts", async () => {
  const { writer, options } = offline(() => ({ content: finding, usage: { prompt_tokens: 40_000 } }));

  await assert.rejects(research.step("Heat pumps", options), { code: "budget_exceeded" });
  assert.equal(writer.requests.length, 0);
});

test("search_notes finds a note whatever the case, and refuses an empty keyword", async () => {
  assert.match((await callTool(searchNotes, { keyword: "COLD" })).output, /"n2"/);
  assert.equal((await callTool(searchNotes, { keyword: "" })).errorCode, "invalid_arguments");
});
