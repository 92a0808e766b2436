import { type Decision, isObject, type Pending } from "../core/index.js";
import { printableJson, printableLine, printableName } from "./printable.js";
import { readLine } from "./read-line.js";
import type { Terminal } from "./terminal.js";

interface Form {
  readonly heading: string;
  readonly lines: readonly string[];
  readonly prompt: string;
  /** Shown after a reply that `read` does not understand. No reply has a default. */
  readonly help: string;
  read(reply: string): Decision | undefined;
}

const FORMS = { approval: approvalForm, question: questionForm, in_doubt: doubtForm };

/** A decision for each item, or `undefined` if the person leaves before the last. */
export async function askPerson(
  pending: readonly Pending[],
  terminal: Terminal,
): Promise<Record<string, Decision> | undefined> {
  const decisions: Record<string, Decision> = {};
  for (const [index, item] of pending.entries()) {
    const { heading, lines, prompt, help, read } = FORMS[item.kind](item);
    const place = pending.length > 1 ? ` (${index + 1} of ${pending.length})` : "";
    terminal.err(
      `\n${heading}${place}, at ${printableLine(item.path)}\n${lines.map((line) => `  ${line}\n`).join("")}`,
    );
    while (!decisions[item.id]) {
      const reply = await readLine(prompt, terminal);
      if (reply === undefined) {
        if (index > 0) terminal.err("The replies to this pause were not kept.\n");
        return undefined;
      }
      const decision = read(reply.trim());
      if (decision) decisions[item.id] = decision;
      else terminal.err(`${help}\n`);
    }
  }
  return decisions;
}

const callOf = ({ tool, input }: Pending) => `${tool ? `${printableName(tool)} ` : ""}${printableJson(input)}`;

function approvalForm(item: Pending): Form {
  return {
    heading: "Approval needed",
    lines: [callOf(item)],
    prompt: "Approve? [y/n] ",
    help: 'Type y or n, or "n: REASON" to tell the model why.',
    read(reply) {
      if (/^y(?:es)?$/i.test(reply)) return { approved: true };
      const refusal = /^no?\s*(?::\s*(.*))?$/i.exec(reply);
      return refusal ? { approved: false, reason: refusal[1] || undefined } : undefined;
    },
  };
}

function questionForm({ input }: Pending): Form {
  const { question, choices } = readQuestion(input);
  // Numbering choices that are numbers would give a reply two meanings.
  const numbered = choices.length > 0 && !choices.some((choice) => isNumber(choice.trim()));
  return {
    heading: "Question",
    lines: [
      ...question.split(/\r?\n/).map(printableLine),
      ...choices.map((choice, index) => `  ${numbered ? `${index + 1}.` : "-"} ${printableLine(choice)}`),
    ],
    prompt: "Answer: ",
    help: `Type ${numbered ? `a number from 1 to ${choices.length}, ` : ""}an answer, or /decline.`,
    read(reply) {
      if (reply === "/decline") return { approved: false };
      const answer = numbered && isNumber(reply) ? choices[Number(reply) - 1] : reply || undefined;
      return answer === undefined ? undefined : { answer };
    },
  };
}

const isNumber = (text: string) => /^\d+$/.test(text);

/** `run.ask` takes any input. What is neither a text nor the question of `ask_user` is shown whole, as JSON. */
function readQuestion(input: unknown): { question: string; choices: readonly string[] } {
  const { question, choices = [], ...more } = isObject(input) ? input : { question: input };
  const listed = Array.isArray(choices) && choices.every((choice) => typeof choice === "string");
  if (typeof question === "string" && listed && Object.keys(more).length === 0) return { question, choices };
  return { question: printableJson(input), choices: [] };
}

function doubtForm(item: Pending): Form {
  const help = 'Type "retry" to run it again, "result: TEXT" to give its result, or "deny" to leave it unknown.';
  return {
    heading: "Call in doubt",
    lines: [callOf(item), "It was cut short, and may or may not have had its effect.", help],
    prompt: "What now? [retry/result/deny] ",
    help,
    read(reply) {
      if (/^retry$/i.test(reply)) return { retry: true };
      if (/^deny$/i.test(reply)) return { approved: false };
      const result = /^result\s*:\s*(.+)$/i.exec(reply)?.[1];
      return result === undefined ? undefined : { result };
    },
  };
}
