// A research pipeline: split a topic into questions, research them in parallel, and write a typed report.
import {
  type Budget,
  FunctionAgent,
  FunctionCallingAgent,
  functionTool,
  LlmAgent,
  OpenAICompatProvider,
} from "spineagent";
import { z } from "zod";

const model = "gpt-4o-mini";
const provider = new OpenAICompatProvider({ model });

/** Five cents a report. Prices are dollars per million tokens: put in the ones that you pay. */
export const budget: Budget = {
  maxCostUsd: 0.05,
  prices: { [model]: { input: 0.15, output: 0.6 }, scripted: { input: 1, output: 4 } },
};

const notes = [
  { id: "n1", text: "Running cost: a heat pump moves heat, so it gives more heat than the electricity it uses." },
  { id: "n2", text: "Cold weather: the efficiency of an air-source heat pump falls as the air outside cools." },
];

export const searchNotes = functionTool({
  name: "search_notes",
  description: "Finds the notes that contain a keyword.",
  parameters: z.object({ keyword: z.string().min(2) }),
  access: "read",
  idempotent: true,
  run: ({ keyword }) => notes.filter(({ text }) => text.toLowerCase().includes(keyword.toLowerCase())),
});

const planner = new LlmAgent("planner", provider, {
  instructions: "Split the topic into at most five questions that can be researched separately.",
  output: z.object({ questions: z.array(z.string()).min(1).max(5) }),
});

const researcher = new FunctionCallingAgent("researcher", provider, [searchNotes], {
  instructions: "Answer the question from search_notes alone, and list the ids of the notes that you used.",
  output: z.object({ answer: z.string(), sources: z.array(z.string()) }),
  maxSteps: 6,
});

const writer = new LlmAgent("writer", provider, {
  instructions: "Write a title and a short summary from the findings. Add no facts of your own.",
  output: z.object({ title: z.string(), summary: z.string() }),
});

export const research = new FunctionAgent("research", async (topic, run) => {
  const { questions } = (await run.step(planner, topic)).value;

  const outcomes = await run.map(
    questions,
    async (question, run) => ({ question, ...(await run.step(researcher, question)).value }),
    { concurrency: 3, resilient: true },
  );
  const findings = outcomes.flatMap((outcome) => (outcome.ok ? [outcome.value] : []));
  const unanswered = questions.filter((_question, index) => !outcomes[index]?.ok);

  const report = await run.step(writer, JSON.stringify({ topic, findings }));
  return { ...report.value, findings, unanswered };
});
