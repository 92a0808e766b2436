import { expect, expectTypeOf, test, vi } from "vitest";
import { EchoTool, MockProvider } from "../index.js";
import {
  conformanceCases,
  type Invariant,
  PROVIDER_INVARIANTS,
  runConformance,
  type Subject,
  TOOL_INVARIANTS,
} from "./index.js";

type Counter = { count: number };
type Check = Invariant<Counter, number, "counting">["check"];

const make = (): Counter => ({ count: 0 });
const never = () => new Promise<never>(() => {});
const packOf = (...checks: Check[]): Invariant<Counter, number, "counting">[] =>
  checks.map((check, index) => ({ name: `rule-${index}`, reason: "It counts.", needs: ["counting"], check }));
const fresh: Check = (counter) => expect(counter.count++).toBe(0);
const small: Check = (_counter, trial) =>
  trial.each(trial.samples, (n) => {
    if (n === 0) trial.skip("Zero is no test.");
    if (n > 9) throw new Error("Too big.");
  });

async function verdict(check: Check, subject: Subject<Counter, number, "counting">, timeoutMs?: number) {
  const { results } = await runConformance(packOf(check), { subject }, { timeoutMs });
  return results.flatMap(({ status, message }) => [status, message]);
}

test("each cell gets a fresh instance, from a factory that may be async", async () => {
  expect(await runConformance(packOf(fresh, fresh), { a: make, b: { make: async () => make() } })).toEqual({
    ok: true,
    results: ["a", "b"].flatMap((subject) =>
      ["rule-0", "rule-1"].map((invariant) => ({ subject, invariant, status: "passed" })),
    ),
  });
});

test("a failure says which promise broke, how, and on which input", async () => {
  expect(await verdict(small, { make, samples: [1, 10, 11] })).toEqual([
    "failed",
    "Broken: It counts.\nFound: Too big.\nInput: 10",
  ]);
});

test("a factory that throws, hangs or gives nothing fails its own cell alone", async () => {
  const throws = () => {
    throw new Error("No key.");
  };
  const subjects = { throws, hangs: never, empty: () => undefined as never, sound: make };
  expect(await runConformance(packOf(fresh), subjects, { timeoutMs: 1 })).toMatchObject({
    ok: false,
    results: [
      { status: "failed", message: "The subject's factory failed: No key." },
      { status: "failed", message: expect.stringMatching(/factory failed.*raise timeoutMs/) },
      { status: "failed", message: expect.stringMatching(/must return the instance/) },
      { status: "passed" },
    ],
  });
});

test("a check that hangs fails with its input, and its signal aborts", async () => {
  let signal: AbortSignal | undefined;
  const hangs: Check = (_counter, trial) => {
    signal = trial.signal;
    return trial.each([7], never);
  };
  expect(await verdict(hangs, make, 1)).toEqual(["failed", expect.stringMatching(/within 1 ms.*\nInput: 7/)]);
  expect(signal?.aborted).toBe(true);
});

test("an invariant is skipped when no input exercises it, and passed when one does", async () => {
  expect(await verdict(small, make)).toEqual(["skipped", expect.stringMatching(/Give it samples/)]);
  expect(await verdict(small, { make, samples: [0] })).toEqual(["skipped", "Zero is no test."]);
  expect(await verdict(small, { make, samples: [0, 1] })).toEqual(["passed", undefined]);
});

test("what a subject lacks is skipped, with no instance made", async () => {
  expect(await verdict(fresh, { make: never, lacks: ["counting"] })).toEqual([
    "skipped",
    'The subject lacks "counting".',
  ]);
});

test("every instance is torn down, latest first, after a failure too", async () => {
  const teardown = vi.fn();
  const twoThenFail: Check = async (_first, trial) => {
    (await trial.make()).count = 2;
    throw new Error("Broke.");
  };
  await verdict(twoThenFail, { make, teardown });
  expect(teardown.mock.calls).toEqual([[{ count: 2 }], [{ count: 0 }]]);
});

test("an instance that arrives after the time is up is torn down and not checked", async () => {
  const check = vi.fn();
  let arrive = (_counter: Counter) => {};
  const late = new Promise<Counter>((resolve) => {
    arrive = resolve;
  });
  const tornDown = new Promise((teardown) =>
    verdict(check, { make: () => late, teardown }, 1).then(() => arrive({ count: 5 })),
  );
  expect(await tornDown).toEqual({ count: 5 });
  expect(check).not.toHaveBeenCalled();
});

test("a teardown that hangs fails the cell, but hides no earlier failure", async () => {
  expect(await verdict(fresh, { make, teardown: never }, 1)).toEqual([
    "failed",
    expect.stringMatching(/^Teardown failed/),
  ]);
  expect(await verdict(small, { make, teardown: never, samples: [10] }, 1)).toEqual([
    "failed",
    expect.stringMatching(/Too big/),
  ]);
});

test("a case rejects when it fails, and tells the test runner when it is skipped", async () => {
  const [failing, skipped] = conformanceCases(packOf(small), {
    big: { make, samples: [10] },
    zero: { make, samples: [0] },
  });
  await expect(failing?.run()).rejects.toMatchObject({
    code: "invariant_broken",
    message: expect.stringMatching(/^big: rule-0\nBroken/),
  });
  const skip = vi.fn();
  await skipped?.run({ skip });
  expect(skip).toHaveBeenCalledWith("Zero is no test.");
  expect(skipped?.run).toHaveLength(0);
});

// The form that users write: vitest reads the source of the function that it is given.
for (const c of conformanceCases(TOOL_INVARIANTS, { echo: () => new EchoTool() })) test(c.name, c.run);

test.each<[string, unknown, unknown, RegExp]>([
  ["an empty pack", [], { make }, /must be a pack/],
  ["no subjects", packOf(fresh), {}, /one subject or more/],
  ["an instance for a factory", packOf(fresh), { counter: make() }, /"counter" must be a factory/],
  ["one sample for a list", packOf(fresh), { counter: { make, samples: "1" } }, /must be arrays/],
])("%s is a mistake in setup", async (_name, pack, subjects, message) => {
  await expect(runConformance(pack as never, subjects as never)).rejects.toMatchObject({
    code: "invalid_config",
    message: expect.stringMatching(message),
  });
});

test("the pack decides the type of its subjects", () => {
  type Subjects = Parameters<typeof runConformance<MockProvider, never, "tools">>[1];
  expectTypeOf<{ echo: () => EchoTool }>().not.toExtend<Subjects>();
  // @ts-expect-error: the pack knows no such ability
  const cases = conformanceCases(PROVIDER_INVARIANTS, { mock: { make: () => new MockProvider(), lacks: ["wings"] } });
  expect(cases).toHaveLength(PROVIDER_INVARIANTS.length);
});
