import type { RunEvent } from "../core/index.js";
import { printableName } from "./printable.js";

/** The line of progress for an event, if it has one: names and outcomes, never content. */
export function progressLine(event: RunEvent): string | undefined {
  const news = describe(event);
  return news && `[${printableName(event.agent)}] ${news}\n`;
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case "agent.start":
      return "started";
    case "agent.end":
      return event.status === "failed" ? `failed${because(event.error?.code)}` : event.status;
    case "model.start":
      return "asking the model";
    case "model.retry":
      return `retrying the model${because(event.error?.code)}: attempt ${event.attempt} starts its answer over`;
    case "tool.start":
      return `tool ${printableName(event.tool)} started`;
    case "tool.end": {
      const { isError, errorCode } = event.result;
      return `tool ${printableName(event.tool)} ${isError ? `failed${because(errorCode)}` : "completed"}`;
    }
    default:
      return undefined;
  }
}

const because = (code: string | undefined) => (code ? ` (${printableName(code)})` : "");
