import { expect, test, vi } from "vitest";
import { z } from "zod";
import {
  AgentTool,
  CalcTool,
  EchoTool,
  FunctionAgent,
  functionTool,
  McpClientTool,
  OfflineMcpStub,
  type Tool,
  withTraits,
} from "../index.js";
import { TOOL_INVARIANTS } from "./index.js";
import { provePack, skipsOf } from "./pack.fixture.js";

const handWritten =
  (fields: object = {}) =>
  (): Tool => ({
    name: "plain",
    description: "Repeats its input.",
    run: async (input: string) => ({ tool: "plain", output: input.trim() }),
    ...fields,
  });
const giving = (fields: object) => handWritten({ run: async () => ({ tool: "plain", output: "", ...fields }) });

function mcpTool() {
  const stub = new OfflineMcpStub();
  stub.registerTool({ name: "upper" }, ({ s }) => String(s).toUpperCase());
  return new McpClientTool("upper", stub, { argKey: "s" });
}

const SOUND = {
  echo: () => new EchoTool(),
  calc: () => new CalcTool(),
  renamed: () => withTraits(new CalcTool(), { name: "sum" }),
  agent: () => new AgentTool(new FunctionAgent("lengths", (task) => [task.length])),
  mcp: mcpTool,
  structured: () =>
    functionTool({
      name: "invite",
      description: "Drafts an invitation.",
      parameters: z.object({ to: z.array(z.email()), on: z.iso.date().transform((day) => new Date(day)) }),
      run: (args, { run }) => run.effect("draft", () => args),
    }),
  "hand-written": handWritten(),
};

provePack(TOOL_INVARIANTS, {
  sound: SOUND,
  broken: [
    ["describes-itself", /name is ""/, handWritten({ name: "" })],
    ["describes-itself", /description is undefined/, handWritten({ description: undefined })],
    ["describes-itself", /parameters.type is "string"/, handWritten({ parameters: { type: "string" } })],
    ["describes-itself", /zod schema/, handWritten({ parameters: z.object({}) })],
    ["yields-output", /result.output is 5/, giving({ output: 5 })],
    ["yields-output", /result.content/, giving({ content: ["an image"] })],
    ["yields-output", /sample failed.*\nInput: "1 \/ 0"/, { make: () => new CalcTool(), samples: ["1 + 1", "1 / 0"] }],
    ["names-itself", /result.tool is "other", not "plain".\nInput: "1"/, giving({ tool: "other" })],
    ["returns-json", /a Map/, giving({ value: new Map() })],
    ["returns-json", /NaN at "mean"/, giving({ value: { mean: Number.NaN } })],
    ["returns-json", /a BigInt/, () => functionTool({ name: "big", description: "", run: () => 1n })],
    [
      "keeps-input",
      /the input is {"items":\[\]}/,
      handWritten({
        parameters: { type: "object", properties: { items: { type: "array" } } },
        run: async ({ items }: { items: string[] }) => ({ tool: "plain", output: items.pop() }),
      }),
    ],
  ],
});

const CALLING = ["yields-output", "names-itself", "returns-json", "keeps-input"];

test.each(Object.entries(SOUND))("%s needs no samples", async (_name, make) => {
  expect(await skipsOf(TOOL_INVARIANTS, make)).toEqual([]);
});

test("a tool that refuses a made-up input is skipped", async () => {
  const picky = handWritten({ run: () => Promise.reject(new Error("No such order.")) });
  expect(await skipsOf(TOOL_INVARIANTS, picky)).toEqual(CALLING);
});

test.each([{ needsApproval: true }, { access: "write" }])(
  "a tool with %o is called only on samples",
  async (traits) => {
    const run = vi.fn(async (_input: string) => ({ tool: "plain", output: "Sent." }));
    const make = handWritten({ ...traits, run });
    expect(await skipsOf(TOOL_INVARIANTS, make)).toEqual(CALLING);
    expect(await skipsOf(TOOL_INVARIANTS, { make, samples: ["mine"] })).toEqual([]);
    expect(run.mock.calls.map(([input]) => input)).toEqual(CALLING.map(() => "mine"));
  },
);
