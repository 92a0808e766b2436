import type { Pending } from "../core/index.js";
import { printableJson, printableLine, printableName } from "./printable.js";
import type { ResumeCommand } from "./resume-command.js";

const OTHER_WAYS = {
  approval: "To refuse, put --deny for --approve, and add --reason TEXT if you like.",
  question: "Put your answer for TEXT. --deny ID declines a question.",
  in_doubt:
    "A call in doubt was cut short, and may have had its effect. --retry runs it again; " +
    "--result ID=TEXT gives its result instead, and --deny ID leaves it unknown.",
};

export function describePending(pending: readonly Pending[]): string {
  const lines = pending.map(({ id, kind, tool, input, path }) => {
    const what = `${printableName(kind)}${tool ? ` of ${printableName(tool)}` : ""}`;
    return `  ${printableLine(id)}  ${what}: ${printableJson(input)}\n    at ${printableLine(path)}\n`;
  });
  return lines.join("");
}

export function describeResuming(pending: readonly Pending[], command: ResumeCommand): string {
  const flags = pending.flatMap(({ id, kind }) => {
    if (kind === "question") return ["--answer", `${id}=TEXT`];
    // A line to paste must not offer --retry, the one choice that can repeat a side effect.
    return kind === "approval" ? ["--approve", id] : ["--result", `${id}=TEXT`];
  });
  const notes = [...new Set(pending.map(({ kind }) => `${OTHER_WAYS[kind]}\n`))];
  return `To go on:\n${command(flags)}${notes.join("")}`;
}
