import fc from "fast-check";
import {
  AgentTool,
  ChainAgent,
  Coordinator,
  callTool,
  FunctionAgent,
  FunctionCallingAgent,
  functionTool,
  ScriptedProvider,
  SyntaxToolPolicy,
  ToolUsingAgent,
} from "../index.js";
import { resultsIn, tick, tokens } from "../runs.fixture.js";

const toolShape = fc.record({
  trait: fc.constantFrom("plain", "plain", "idempotent", "approval", "asks", "throws", "alone"),
  delay: fc.nat(2),
});

/** The shape of a tree of agents of every kind. They all have one name, so only their paths tell them apart. */
export const treeShape = fc.letrec((tie) => {
  const children = fc.array(tie("agent"), { minLength: 1, maxLength: 3 });
  const tools = fc.array(toolShape, { minLength: 1, maxLength: 2 });
  const having = (kinds, fields) => fc.record({ kind: fc.constantFrom(...kinds), ...fields });
  return {
    agent: fc.oneof(
      { maxDepth: 2, depthSize: "max" },
      having(["model", "policy", "code"], { tools }),
      having(["chain", "sequential", "parallel", "pipeline", "map"], { children }),
      having(["delegate", "handoff"], { children, tools }),
    ),
  };
}).agent;

/** What the outside has seen. Side effects are counted by the place that caused them. */
export class World {
  readonly effects = new Map();
  readonly modelCalls = [];
  /** The runner that is at work. A dead one has no effects. */
  runner = { dead: false };

  happen(id) {
    if (!this.runner.dead) this.effects.set(id, (this.effects.get(id) ?? 0) + 1);
    return outcomeOf(id);
  }
}

export const outcomeOf = (id) => `did ${id}`;

function makeTool({ trait, delay }, id, world) {
  return functionTool({
    name: id,
    description: "",
    idempotent: trait === "idempotent",
    needsApproval: trait === "approval",
    reentrant: trait === "asks",
    concurrencySafe: trait !== "alone",
    async run(_input, { run }) {
      for (let wait = delay; wait > 0; wait--) await tick();
      if (trait === "idempotent") return outcomeOf(id);
      if (trait === "throws") throw new Error(outcomeOf(id));
      if (trait !== "asks") return world.happen(id);
      const held = await run.effect(id, () => world.happen(id), { idempotent: false });
      return `${held} ${(await run.ask("q", "?")).answer}`;
    },
  });
}

function modelAgent(id, tools, world, handoffs = []) {
  const provider = new ScriptedProvider((messages, options) => {
    world.modelCalls.push(id);
    const names = options.tools.map((each) => each.function.name);
    const called = messages.some(({ tool_calls }) => tool_calls?.[0].function.name === names[0]);
    const toolCalls = names.map((name) => ({ name, arguments: { input: id } }));
    return { ...(called ? { content: resultsIn(messages).join("|") } : { toolCalls }), usage: tokens(1) };
  });
  return new FunctionCallingAgent("agent", provider, tools, { handoffs });
}

export function buildTree({ kind, tools: toolShapes = [], children: shapes = [] }, world, id = "n") {
  const tools = toolShapes.map((shape, index) => makeTool(shape, `${id}_t${index}`, world));
  const children = shapes.map((shape, index) => buildTree(shape, world, `${id}${index}`));
  switch (kind) {
    case "model":
      return modelAgent(id, tools, world);
    case "delegate":
      return modelAgent(
        id,
        [...tools, ...children.map((child, index) => new AgentTool(child, { name: `${id}_a${index}` }))],
        world,
      );
    case "handoff":
      return modelAgent(id, tools, world, children.slice(0, 1));
    case "policy": {
      const agent = new ToolUsingAgent("agent", new SyntaxToolPolicy(), tools);
      return {
        name: "agent",
        step: (_task, options) => agent.step(tools.map(({ name }) => `${name}: $prev`).join("\n"), options),
      };
    }
    case "code":
      return new FunctionAgent("agent", async (task, run) => {
        const caught = await run.effect("fail", () => Promise.reject(new Error(id))).catch(({ message }) => message);
        const results = await Promise.all(tools.map((each) => callTool(each, task, { run })));
        return [caught, ...results.map(({ output }) => output)];
      });
    case "chain":
      return new ChainAgent("agent", children);
    case "map":
      return new FunctionAgent("agent", (task, run) =>
        run.map(children, async (child, own) => (await own.step(child, task)).value, { concurrency: 2 }),
      );
    default:
      return new Coordinator(children).asAgent("agent", kind);
  }
}
