import { expect, test } from "vitest";
import type { ChatMessage } from "../../core/index.js";
import { toolCall } from "../completion.js";
import { callsIn } from "./history.js";
import { uniqueCallIds } from "./unique-call-ids.js";

const turn = (...names: string[]): ChatMessage[] => [
  { role: "assistant", content: null, tool_calls: names.map((name) => toolCall("call_0", name, {})) },
  ...names.map((content) => ({ role: "tool", tool_call_id: "call_0", content }) as const),
];

test("each result keeps its own call, across turns and within one", () => {
  const sent = uniqueCallIds([...turn("a"), ...turn("b", "c")]);
  const names = new Map(callsIn(sent).map((call) => [call.id, call.function.name]));
  expect(sent.flatMap((each) => (each.role === "tool" ? [names.get(each.tool_call_id)] : []))).toEqual(["a", "b", "c"]);
});

test("ids stay the same as the history grows", () => {
  const history = [...turn("a"), ...turn("b")];
  expect(uniqueCallIds([...history, ...turn("c")]).slice(0, 4)).toEqual(uniqueCallIds(history));
});
