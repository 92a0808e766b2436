import { type RunEvent, textOf } from "spineagent";

/** Prints one line for each event that a person would want to follow. */
export function printEvent(event: RunEvent): void {
  const line = describe(event)?.replace(/\s+/g, " ");
  if (line) console.log(`${event.agent.padStart(8)} | ${line.length > 100 ? `${line.slice(0, 99)}…` : line}`);
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case "agent.start":
      return `starts on: ${textOf(event.input)}`;
    case "tool.start":
      if (event.tool.startsWith("transfer_to_")) return `hands off to ${event.tool.slice("transfer_to_".length)}`;
      return `calls ${event.tool}(${JSON.stringify(event.input)})`;
    case "tool.end":
      return event.tool.startsWith("transfer_to_") ? undefined : `gets from ${event.tool}: ${event.result.output}`;
    case "model.end":
      return event.message?.content ? `says: ${event.message.content}` : undefined;
    default:
      return undefined;
  }
}
