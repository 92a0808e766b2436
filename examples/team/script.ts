import { type Script, type ScriptedReply, textOf } from "spineagent";

const call = (name: string, args: object = {}) => ({ name, arguments: args });

/** What the model says for each agent, by the last tool called in its conversation. `start`: none yet. */
const replies: Record<string, Record<string, ScriptedReply>> = {
  desk: { start: { toolCalls: [call("transfer_to_planner")] } },
  planner: {
    transfer_to_planner: {
      toolCalls: [
        call("travel", { input: "Cheapest train to Ghent?" }),
        call("lodging", { input: "Cheapest hotel in Ghent?" }),
      ],
    },
    lodging: { toolCalls: [call("calc", { input: "3 * (58 + 2 * 85)" })] },
    calc: "09:40 train, Canal Inn, 684 euros for three.",
  },
  travel: {
    start: { toolCalls: [call("find_trains", { city: "Ghent" })] },
    find_trains: "The 09:40 is 58 euros return.",
  },
  lodging: {
    start: { toolCalls: [call("find_hotels", { city: "Ghent" })] },
    find_hotels: "Canal Inn is 85 euros a night.",
  },
  writer: { start: "Take the 09:40 to Ghent and stay at Canal Inn. It comes to 684 euros for the three of you." },
};

/** Stands in for the model. It tells the agents apart by the first words of their instructions. */
export const script: Script = (messages) => {
  const agent = /^You are the (\w+)/.exec(textOf(messages[0]?.content))?.[1] ?? "";
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
  const after = calls.at(-1)?.function.name ?? "start";
  return replies[agent]?.[after] ?? new Error(`The script has no reply for "${agent}" after "${after}".`);
};
