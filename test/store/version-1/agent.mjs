// The agent whose paused run is saved in this folder. The saved files stand for what users hold: never regenerate them.
import { AgentTool, ChainAgent, FunctionAgent, FunctionCallingAgent, functionTool, ScriptedProvider } from "spineagent";

export const TASK = "Refund order 7 北京 😀";

/** `happened` hears of each model call, tool call and effect. */
export function refunds(happened) {
  const tool = (name, traits) =>
    functionTool({
      name,
      description: name,
      parameters: { type: "object" },
      ...traits,
      run({ order }) {
        happened(name);
        return `${name} ${order}`;
      },
    });
  const caller = (name, tools, toolCalls) => {
    const provider = new ScriptedProvider((messages) => {
      happened(`${name}'s model`);
      const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
      return results.length > 0 ? results.join(", ") : { toolCalls };
    });
    return new FunctionCallingAgent(name, provider, tools);
  };
  const intake = new FunctionAgent("intake", async (task, run) => {
    await run.effect("ticket", () => void happened("ticket"), { idempotent: false });
    return task;
  });
  const clerk = caller(
    "clerk",
    [tool("find"), tool("refund", { needsApproval: true })],
    ["find", "refund"].map((name) => ({ name, arguments: { order: 7 } })),
  );
  const boss = caller("boss", [new AgentTool(clerk)], [{ name: "clerk", arguments: { input: "Order 7" } }]);
  return new ChainAgent("refunds", [intake, boss]);
}
