import { readFileSync } from "node:fs";
import { resume } from "spineagent";
import { runStores } from "spineagent/store";
import { expect, onTestFinished, test } from "vitest";
import { freshDatabase, query } from "./databases.js";
import { refunds, TASK } from "./version-1/agent.mjs";

const read = (name) => readFileSync(new URL(`version-1/${name}`, import.meta.url), "utf8");
const state = JSON.parse(read("state.json"));
const decisions = { [state.entries.find(({ type }) => type === "ask").pending.id]: { approved: true } };

async function expectResumes(goOn) {
  const happened = [];
  const result = await goOn(refunds((what) => happened.push(what)));
  expect(result).toMatchObject({ status: "completed", runId: "order-7", output: "find 7, refund 7" });
  expect(happened).toEqual(["refund", "clerk's model", "boss's model"]);
}

test("a state saved in version 1 resumes, and repeats nothing", () =>
  expectResumes((agent) => agent.step(TASK, { resume: state, decisions })));

test("a run paused in a SQLite database of version 1 is listed and resumes, and repeats nothing", async () => {
  const spec = await freshDatabase("sqlite");
  for (const statement of read("runs.sql").trim().split(";\n")) await query(spec, statement);
  const store = runStores.make(spec);
  onTestFinished(() => store.close());
  expect(await store.list()).toMatchObject([{ runId: "order-7", agent: "refunds", status: "paused", busy: false }]);
  await expectResumes((agent) => resume(agent, { store, runId: "order-7", decisions }));
});
