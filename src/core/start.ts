import type { AgentResult, StepOptions } from "./agent.js";
import { checkConfig } from "./checks.js";
import { diverged, runEffect } from "./effect.js";
import { isInterrupt, SpineError } from "./errors.js";
import { hashOf, randomId } from "./hash.js";
import { NO_HOOKS } from "./hook-chain.js";
import { checkStepOptions, checkTask } from "./input.js";
import { Journal } from "./journal.js";
import { JOURNAL_VERSION } from "./journal-entry.js";
import { toJson } from "./json.js";
import type { Task } from "./messages.js";
import { Meter } from "./meter.js";
import { NO_OBSERVERS } from "./observers.js";
import type { Performer } from "./performer.js";
import { fieldsSoFar } from "./results.js";
import { escapeKey, type Frame, RunNode } from "./run-node.js";
import { Scope } from "./scope.js";
import { defaultKey, nestStep, openFrame, runStep, type StepExtras } from "./step.js";
import { Transcript } from "./transcript.js";

/** Where every public `step` leads. Starts a run or, given `options.run`, joins one. */
export async function startStep(
  performer: Performer,
  task: Task,
  options: StepOptions = {},
  extras: StepExtras = {},
): Promise<AgentResult> {
  checkStepOptions(options);
  const parent = options.run as RunNode | undefined;
  if (!parent) return runRoot(performer, task, options, extras);

  const { handed } = parent;
  if (handed?.options === options && !handed.taken && parent.agent === performer.name && parent.input === task) {
    // These options were made for this very step, so its node is ready and already announced.
    handed.taken = true;
    return performer.perform(parent);
  }
  // What a wrapper passes on unchanged is inherited anyway, and must not be added twice.
  const added = <Key extends "onEvent" | "trace" | "signal">(key: Key) =>
    options[key] === handed?.options[key] ? undefined : options[key];
  const own = { ...options, onEvent: added("onEvent"), trace: added("trace"), signal: added("signal") };
  const namesake = handed && !handed.taken && parent.agent === performer.name;
  if (namesake && parent.root.journal.header.direct && !parent.frame.path.includes("/"))
    throw otherWayIn(parent, parent.path);
  const key = parent.uniqueKey(namesake ? INNER : `@${defaultKey(performer.name, checkTask(task, undefined))}`);
  return nestStep(parent, performer, task, own, { key, ...extras });
}

/** The key of a wrapped agent that has its wrapper's name. */
const INNER = "@inner";

/** Called directly, a wrapper stands outside the run; under `stream` it is the run's root. The paths differ. */
const otherWayIn = (node: RunNode, path: string) =>
  diverged(node, path, "this agent wraps another, so it must be resumed as it was begun, by step() or by stream()");

async function runRoot(performer: Performer, task: Task, options: StepOptions, extras: StepExtras) {
  checkTask(task, options.history);
  const journal = openJournal(performer, task, options);
  const { runId, agent, history } = journal.header;
  const outside = outsideNode(journal, options);
  const path = escapeKey(performer.name);
  if (agent !== performer.name) throw diverged(outside, path, `the run belongs to the agent "${agent}"`);
  if (performer.direct && journal.recorded(`${path}/${INNER}`)) throw otherWayIn(outside, path);
  if (options.decisions) journal.decide(options.decisions);

  let frame = outside.frame;
  const spec = { kind: "step", name: agent, check: hashOf(task).number, keepValue: false } as const;
  try {
    return await runEffect(outside, path, spec, (node, recorded) => {
      openFrame(node, performer, task, { ...options, history }, extras);
      frame = node.frame;
      return runStep(node, performer, options.hooks, recorded);
    });
  } catch (error) {
    if (!isInterrupt(error)) throw error;
    if (!outside.scope.pending?.length) {
      throw new SpineError(
        "invalid_result",
        `"${agent}" threw the pause of another run. Use the run that it is given.`,
      );
    }
    const pending = toJson(outside.scope.pending, path).sort((a, b) => comparePaths(a.path, b.path));
    const state = journal.toState();
    frame.observers.emit?.({ type: "pause", agent, path, pending });
    return { status: "paused", ok: false, ...fieldsSoFar(runId, frame, true), pending, state } as const;
  }
}

/** By structure, so the order of pending items does not depend on timing. */
const comparePaths = (a: string, b: string) => a.localeCompare(b, "en", { numeric: true });

function openJournal(
  { name: agent, direct }: Performer,
  task: Task,
  { resume, runId, history, principal }: StepOptions,
): Journal {
  checkConfig(runId === undefined || (typeof runId === "string" && runId), "runId must be a non-empty string.");
  if (resume === undefined) {
    const nonce = randomId();
    return Journal.begin({
      type: "run",
      version: JOURNAL_VERSION,
      runId: runId ?? randomId(),
      nonce,
      agent,
      direct,
      task,
      history: history?.slice(),
      principalId: principal?.id,
      createdAt: Date.now(),
    });
  }
  const journal = Journal.fromState(resume);
  if (journal.header.principalId !== principal?.id) {
    throw new SpineError(
      "wrong_principal",
      "This run belongs to another principal. Resume it as the one who began it.",
    );
  }
  return journal;
}

/** The node that stands for the caller, above the first step. */
function outsideNode(journal: Journal, { principal }: StepOptions): RunNode {
  const transcript = new Transcript("", [], true);
  const meter = new Meter("", -1, undefined);
  const observers = NO_OBSERVERS;
  const frame: Frame = {
    agent: "",
    path: "",
    context: undefined,
    principal,
    meter,
    observers,
    handoffs: 0,
    transcript,
  };
  const root = { journal, spans: 0, abortable: false, halted: undefined };
  return new RunNode({ root, frame, hooks: NO_HOOKS, transcript, spanId: undefined }, "", new Scope());
}
