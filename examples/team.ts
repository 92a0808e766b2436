// Five agents plan a trip. A front desk hands the request to a planner, who puts two specialists to work in parallel
// and adds up their prices. A writer then turns the plan into a reply. Run it with `npm start`.
import {
  AgentTool,
  CalcTool,
  ChainAgent,
  FunctionCallingAgent,
  functionTool,
  LlmAgent,
  type LlmProvider,
  // biome-ignore lint/correctness/noUnusedImports: imported so that going live is a change to one line
  OpenAICompatProvider,
  ScriptedProvider,
  stream,
} from "spineagent";
import { z } from "zod";
import { printEvent } from "./team/print-event.js";
import { script } from "./team/script.js";

// For a real model, set OPENAI_API_KEY and make this: new OpenAICompatProvider({ model: "gpt-4o-mini" })
const provider: LlmProvider = new ScriptedProvider(script);

const findTrains = functionTool({
  name: "find_trains",
  description: "Lists trains to a city, with the return fare for one person in euros.",
  parameters: z.object({ city: z.string() }),
  run: () => [
    { leaves: "07:10", fare: 96 },
    { leaves: "09:40", fare: 58 },
  ],
});

const findHotels = functionTool({
  name: "find_hotels",
  description: "Lists hotels in a city, with the price of one room for one night in euros.",
  parameters: z.object({ city: z.string() }),
  run: () => [
    { name: "Grand", price: 210 },
    { name: "Canal Inn", price: 85 },
  ],
});

const travel = new FunctionCallingAgent("travel", provider, [findTrains], {
  description: "Finds the cheapest train. Tell it the city.",
  instructions: "You are the travel agent. Look up trains, and report the cheapest in one sentence.",
});

const lodging = new FunctionCallingAgent("lodging", provider, [findHotels], {
  description: "Finds the cheapest hotel. Tell it the city.",
  instructions: "You are the lodging agent. Look up hotels, and report the cheapest in one sentence.",
});

const planner = new FunctionCallingAgent(
  "planner",
  provider,
  [new AgentTool(travel), new AgentTool(lodging), new CalcTool()],
  {
    description: "Plans trips and works out their cost.",
    instructions:
      "You are the planner. Ask travel and lodging at the same time, work out the total with calc, " +
      "and then state the train, the hotel and the total in one line.",
  },
);

const desk = new FunctionCallingAgent("desk", provider, [], {
  instructions: "You are the desk. Transfer any request for a trip to the planner. Answer other questions yourself.",
  handoffs: [planner],
});

const writer = new LlmAgent("writer", provider, {
  instructions: "You are the writer. Rewrite the notes as a short, friendly reply. Keep every figure as it is.",
});

const team = new ChainAgent("team", [desk, writer]);

const task = "Plan two nights in Ghent for three people, a room each. What will it cost?";
console.log(
  provider.name === "scripted"
    ? "The model's replies are scripted, so this needs no key. The agents, tools and events are real."
    : `The model is ${provider.model}.`,
);
console.log(`\nTask: ${task}\n`);

const running = stream(team, task, { budget: { maxModelCalls: 30 } });
for await (const event of running) printEvent(event);

const result = await running.result;
console.log(`\n${result.output}\n\n(${result.usage.total_tokens} tokens for the whole team)`);
