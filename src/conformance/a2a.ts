import { randomId } from "../core/index.js";
import type { A2AAgent, A2AMessage, A2APart, A2ATask } from "../protocol/a2a/index.js";
import { collect, ensureIs, ensureJson, ensureRejects, ensureSame, ensureText } from "./assertions.js";
import type { Invariant, Trial } from "./invariant.js";

/** A message. `outcome` says that its task fails, or that it asks for input and is given `answer`. */
export type A2ASample =
  | string
  | { readonly message: string | A2AMessage; readonly outcome?: "fails" }
  | { readonly message: string | A2AMessage; readonly outcome: "asks"; readonly answer: string };

type Ability = "cancellation" | "contexts" | "deduplication" | "determinism" | "streaming";
type A2ATrial = Trial<A2AAgent, A2ASample>;

const SETTLED = ["completed", "failed", "rejected", "canceled", "input-required", "auth-required"];

/** A check of each sample that has this outcome. */
function onEach(
  outcome: "fails" | "asks" | undefined,
  check: (peer: A2AAgent, sample: { message: string | A2AMessage; answer?: string }, trial: A2ATrial) => Promise<void>,
) {
  return (peer: A2AAgent, trial: A2ATrial) => {
    const samples = trial.samples.map((sample) => (typeof sample === "string" ? { message: sample } : sample));
    const chosen = samples.filter((sample) => sample.outcome === outcome);
    if (outcome && chosen.length === 0) trial.skip(`It needs a sample with outcome: "${outcome}".`);
    return trial.each(chosen.length > 0 ? chosen : [{ message: "Say hello." }], (sample) => check(peer, sample, trial));
  };
}

const withFields = (message: string | A2AMessage, fields: Partial<A2AMessage>): A2AMessage => ({
  ...(typeof message === "string" ? { parts: [{ text: message }] } : message),
  ...fields,
});

function ensureTask(task: A2ATask): void {
  ensureText(task?.id, "task.id");
  ensureText(task.contextId, "task.contextId");
  const { status, artifacts } = task;
  ensureIs(SETTLED.includes(status?.state), "task.status.state", status?.state, `one of ${SETTLED.join(", ")}`);
  ensureIs(Array.isArray(artifacts), "task.artifacts", artifacts, "an array");
  const parts: A2APart[] = [...artifacts.flatMap(({ parts }) => parts), ...(status.message?.parts ?? [])];
  for (const part of parts) {
    const kinds = [part?.text, part?.data, part?.url, part?.raw].filter((field) => field !== undefined);
    ensureIs(kinds.length === 1, "A part", part, "exactly one of text, data, url and raw");
  }
  ensureJson(task, "The task");
}

async function ask(peer: A2AAgent, message: string | A2AMessage, { signal }: A2ATrial): Promise<A2ATask> {
  const task = await peer.send(message, { signal });
  ensureSame(task.status.state, "input-required", "task.status.state");
  return task;
}

async function streamedTask(peer: A2AAgent, message: string | A2AMessage, trial: A2ATrial): Promise<A2ATask> {
  if (!peer.stream) return trial.skip("The peer has no stream().");
  const last = (await collect(peer.stream(message, { signal: trial.signal }))).at(-1);
  ensureIs(last?.type === "task", "The last update", last, '{ type: "task", task }');
  return last.task;
}

const answerOf = ({ status, artifacts }: A2ATask) => [status.state, ...artifacts.flatMap(({ parts }) => parts)];

export const A2A_INVARIANTS: readonly Invariant<A2AAgent, A2ASample, Ability>[] = [
  {
    name: "describes-itself",
    reason: "The card has a name, a description, a version, capabilities, modes and skills: callers choose by it.",
    async check(peer, { signal }) {
      const card = await peer.card({ signal });
      ensureText(card?.name, "card.name");
      for (const field of ["description", "version"] as const) {
        ensureIs(typeof card[field] === "string", `card.${field}`, card[field], "a string");
      }
      for (const field of ["defaultInputModes", "defaultOutputModes", "skills"] as const) {
        ensureIs(Array.isArray(card[field]), `card.${field}`, card[field], "an array");
      }
      ensureIs(card.capabilities, "card.capabilities", card.capabilities, "an object");
      ensureJson(card, "The card");
    },
  },
  {
    name: "settles-task",
    reason: "send() resolves to a well-formed task that has ended or needs input: its caller does not poll.",
    check: onEach(undefined, async (peer, { message }, { signal }) => ensureTask(await peer.send(message, { signal }))),
  },
  {
    name: "reports-task-failure",
    reason: "A task that fails is a result, not a rejection, so that it is not taken for a lost connection.",
    check: onEach("fails", async (peer, { message }, { signal }) => {
      const { state } = (await peer.send(message, { signal })).status;
      ensureIs(state === "failed" || state === "rejected", "task.status.state", state, "failed or rejected");
    }),
  },
  {
    name: "runs-message-once",
    reason: "A messageId that was seen before gives the same task, so that sending again repeats no work.",
    needs: ["deduplication"],
    check: onEach(undefined, async (peer, { message }, { signal }) => {
      const once = withFields(message, { messageId: randomId() });
      const { id } = await peer.send(once, { signal });
      ensureSame((await peer.send(once, { signal })).id, id, "Sent again, the task's id");
    }),
  },
  {
    name: "keeps-context",
    reason: "A message with a contextId starts its task in that context, so that a conversation can go on.",
    needs: ["contexts"],
    check: onEach(undefined, async (peer, { message }, { signal }) => {
      const { contextId } = await peer.send(message, { signal });
      const next = await peer.send(withFields(message, { contextId, messageId: randomId() }), { signal });
      ensureSame(next.contextId, contextId, "The contextId of the next task");
    }),
  },
  {
    name: "continues-task",
    reason: "A message with the taskId of a task that needs input goes on with that task, so a pause loses no work.",
    check: onEach("asks", async (peer, { message, answer = "" }, trial) => {
      const { id, contextId } = await ask(peer, message, trial);
      const next = await peer.send(withFields(answer, { taskId: id, contextId }), { signal: trial.signal });
      ensureTask(next);
      ensureSame(next.id, id, "After the answer, the task's id");
    }),
  },
  {
    name: "cancels-task",
    reason: "cancel() gives a waiting task back as canceled, so that a caller knows that it will not go on.",
    check: onEach("asks", async (peer, { message }, trial) => {
      if (!peer.cancel) return trial.skip("The peer has no cancel().");
      const task = await peer.cancel((await ask(peer, message, trial)).id, { signal: trial.signal });
      ensureSame(task.status.state, "canceled", "After cancel(), task.status.state");
    }),
  },
  {
    name: "obeys-abort",
    reason: "Every method rejects with cancelled when its signal has aborted, so a stopped run starts nothing more.",
    needs: ["cancellation"],
    check: onEach(undefined, async (peer, { message }) => {
      const options = { signal: AbortSignal.abort() };
      const { stream, cancel } = peer;
      await ensureRejects("card()", "cancelled", () => peer.card(options));
      await ensureRejects("send()", "cancelled", () => peer.send(message, options));
      if (stream) await ensureRejects("stream()", "cancelled", () => collect(stream.call(peer, message, options)));
      if (cancel) await ensureRejects("cancel()", "cancelled", () => cancel.call(peer, randomId(), options));
    }),
  },
  {
    name: "stream-ends-with-task",
    reason: "A stream ends with a task that has ended or needs input: without one its caller has no result.",
    needs: ["streaming"],
    check: onEach(undefined, async (peer, { message }, trial) => ensureTask(await streamedTask(peer, message, trial))),
  },
  {
    name: "stream-agrees-with-send",
    reason: "A stream's task has the state and parts that send() gives, so watching a task does not change it.",
    needs: ["streaming", "determinism"],
    check: onEach(undefined, async (peer, { message }, trial) => {
      const streamed = await streamedTask(peer, message, trial);
      const sent = await (await trial.make()).send(message, { signal: trial.signal });
      ensureSame(answerOf(streamed), answerOf(sent), "The streamed answer");
    }),
  },
];
