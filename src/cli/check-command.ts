import type { Command } from "commander";
import {
  type ConformanceResult,
  EMBEDDER_INVARIANTS,
  type Invariant,
  PROVIDER_INVARIANTS,
  runConformance,
} from "../conformance/index.js";
import { isObject, parseJson } from "../core/index.js";
import { embedders, llmProviders } from "../llm/index.js";
import { checkBaseUrl } from "./choose-agent.js";
import { EXIT, type ExitCode } from "./exit-codes.js";
import { printJson } from "./print-result.js";
import { printableText } from "./printable.js";
import type { Terminal } from "./terminal.js";
import { fromArguments, UsageError } from "./usage-error.js";

interface CheckFlags {
  readonly provider?: readonly string[];
  readonly embedder?: readonly string[];
  readonly baseUrl?: string;
  readonly options?: string;
  readonly lacks?: readonly string[];
  readonly json?: boolean;
}

/** A live model may think for a while, and some invariants call it several times. */
const TIMEOUT_MS = 180_000;

const MORE_HELP = `
This calls the real service with your key, a few short requests for each invariant.

Examples:
  spineagent check --provider anthropic openai:gpt-4o-mini
  spineagent check --provider ollama:llama3 --lacks history-checks
  spineagent check --provider openai:gpt-5 --options '{"api":"responses"}'
  spineagent check --embedder cohere:embed-v4.0

Exit codes: 0 none failed, 1 an invariant failed, 2 bad usage, 130 interrupted.`;

export function addCheckCommand(program: Command, terminal: Terminal, finish: (code: ExitCode) => void): void {
  program
    .command("check")
    .description("run the conformance invariants on providers and embedders")
    .option("--provider <spec...>", `providers to check, as name:model (${llmProviders.names().join(", ")})`)
    .option("--embedder <spec...>", `embedders to check, as name:model (${embedders.names().join(", ")})`)
    .option("--base-url <url>", "the address of their API")
    .option("--options <json>", "options for their constructors, as a JSON object")
    .option("--lacks <ability...>", `skip the invariants that need these (${abilities().join(", ")})`)
    .option("--json", "print the report as one JSON document")
    .addHelpText("after", MORE_HELP)
    .action(async (flags: CheckFlags) => {
      const results: ConformanceResult[] = [];
      for (const cell of cellsFor(flags)) {
        for (const result of await terminal.untilStopped(cell())) {
          results.push(result);
          if (!flags.json) terminal.out(lineFor(result));
        }
      }
      const count = (wanted: string) => results.filter(({ status }) => status === wanted).length;
      const ok = count("failed") === 0;
      if (flags.json) printJson(terminal, { ok, results });
      else terminal.out(`${count("passed")} passed, ${count("failed")} failed, ${count("skipped")} skipped\n`);
      finish(ok ? EXIT.done : EXIT.failed);
    });
}

function abilities(): string[] {
  return [...new Set([...PROVIDER_INVARIANTS, ...EMBEDDER_INVARIANTS].flatMap(({ needs = [] }) => [...needs]))].sort();
}

/** One function for each invariant on each subject, so that every result is shown as it comes. */
function cellsFor({ provider = [], embedder = [], baseUrl, options: json = "{}", lacks = [] }: CheckFlags) {
  if (provider.length + embedder.length === 0)
    throw new UsageError("Name something to check with --provider or --embedder.");
  const unknown = lacks.find((ability) => !abilities().includes(ability));
  if (unknown) throw new UsageError(`--lacks has no ability "${unknown}". Choose from ${abilities().join(", ")}.`);
  const given = parseJson(json);
  if (!isObject(given)) throw new UsageError(`--options must be a JSON object, such as '{"api":"responses"}'.`);
  const options = baseUrl === undefined ? given : { ...given, baseUrl: checkBaseUrl(baseUrl) };

  const cells = <T, Sample>(pack: readonly Invariant<T, Sample, string>[], spec: string, make: () => T) => {
    fromArguments(make);
    // A model that is asked the same thing twice need not answer the same.
    const subject = { make, lacks: [...lacks, "determinism"] };
    return pack.map((invariant) => async () => {
      return (await runConformance([invariant], { [spec]: subject }, { timeoutMs: TIMEOUT_MS })).results;
    });
  };
  return [
    ...provider.flatMap((spec) => cells(PROVIDER_INVARIANTS, spec, () => llmProviders.make(spec, options))),
    ...embedder.flatMap((spec) => cells(EMBEDDER_INVARIANTS, spec, () => embedders.make(spec, options))),
  ];
}

function lineFor({ status, subject, invariant, message }: ConformanceResult): string {
  const detail = message ? `\n${message.replace(/^/gm, "         ")}` : "";
  return `${printableText(`${status.padEnd(8)} ${subject}: ${invariant}${detail}`)}\n`;
}
