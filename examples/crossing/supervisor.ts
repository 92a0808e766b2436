import { A2AAgentAdapter, AgentTool, FunctionCallingAgent, ScriptedProvider, textOf } from "spineagent";
import { a2aAgents } from "spineagent/a2a";

const model = new ScriptedProvider((messages) => {
  const last = messages.at(-1);
  const text = textOf(last?.content);
  if (last?.role === "tool") return `Billing says: ${text}`;
  return { toolCalls: [{ name: "billing", arguments: { input: text } }] };
});

/** To the supervisor, the agent at `url` is one more tool. */
export function supervisorOf(url: string) {
  const billing = new A2AAgentAdapter(a2aAgents.make("http", { url }), {
    name: "billing",
    description: "Refunds orders.",
  });
  return new FunctionCallingAgent("supervisor", model, [new AgentTool(billing)]);
}
