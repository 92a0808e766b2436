// Runs the pipeline with scripted replies: `npx tsx examples/research/main.ts`.
// For the real model, set OPENAI_API_KEY and leave out `hooks`.
import { ScriptedProvider, textOf, withProvider } from "spineagent";
import { budget, research } from "./pipeline.js";

const planner = new ScriptedProvider([
  JSON.stringify({ questions: ["What about the running cost?", "Do they work in cold weather?"] }),
]);
const researcher = new ScriptedProvider((messages) => {
  const last = messages.at(-1);
  const text = textOf(last?.content);
  if (last?.role === "user") {
    return { toolCalls: [{ name: "search_notes", arguments: { keyword: text.includes("cost") ? "cost" : "cold" } }] };
  }
  const [note] = JSON.parse(text);
  return JSON.stringify({ answer: note.text, sources: [note.id] });
});
const writer = new ScriptedProvider([
  JSON.stringify({ title: "Heat pumps", summary: "Efficient, though less so in the cold." }),
]);
const hooks = Object.entries({ planner, researcher, writer }).map(([agent, model]) => withProvider(model, { agent }));

const result = await research.step("Should I get a heat pump?", { budget, hooks });
if (result.ok) {
  const { title, summary, findings } = result.value;
  console.log(`${title}: ${summary}`);
  for (const { answer, sources } of findings) console.log(`- ${answer} [${sources.join(", ")}]`);
  console.log(`Cost: $${result.costUsd?.toFixed(4)} of $${budget.maxCostUsd}`);
}
