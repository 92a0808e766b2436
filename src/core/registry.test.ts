import { expect, test } from "vitest";
import { agentRegistry, llmProviders, Registry, toolPolicies, toolRegistry, traceSinks } from "../index.js";

const registry = () => new Registry("thing", { Web_Search: (options, argument) => ({ options, argument }) });

test("names ignore case, space, and - against _", () => {
  expect(registry().make("  WEB-search ")).toEqual({ options: {}, argument: undefined });
  expect(registry().has("web_search")).toBe(true);
});

test("the argument keeps its case and its own colons", () => {
  expect(registry().make("web-search:Llama3:8B", { a: 1 })).toEqual({ options: { a: 1 }, argument: "Llama3:8B" });
});

test.each(["nope", "constructor", "__proto__", ""])("the unknown name %j lists the known ones", (name) => {
  expect(() => toolRegistry.make(name)).toThrow(
    expect.objectContaining({ code: "unknown_name", message: expect.stringContaining("calc, echo") }),
  );
});

test("a taken name is refused in any spelling", () => {
  expect(() => registry().register("web-SEARCH", () => 1)).toThrow(expect.objectContaining({ code: "duplicate_name" }));
});

test("a name with a colon could never be made, so it is refused", () => {
  expect(() => registry().register("a:b", () => 1)).toThrow("no colon");
});

test("names are sorted", () => {
  const things = registry().register("b", () => 1);
  expect(things.register("a", () => 1).names()).toEqual(["a", "b", "web_search"]);
});

test("every seam's offline default is made with no options", async () => {
  expect((await toolRegistry.make(" Calc ").run("6/2")).output).toBe("3");
  expect(llmProviders.make("mock").name).toBe("mock");
  expect(toolPolicies.names().map((name) => toolPolicies.make(name).pure)).toEqual([false, true]);
  expect(traceSinks.make("memory").events).toEqual([]);
  for (const name of agentRegistry.names()) expect((await agentRegistry.make(name).step("hi")).output).toContain("hi");
});

test("an agent's parts may be specs", async () => {
  const result = await agentRegistry.make("tool_using:math", { tools: ["calc"] }).step("calc: 1+1");
  expect(result).toMatchObject({ agent: "math", output: "2" });
});

test.each(["host=db password=dummy", "user@dummy/db"])("the unknown spec %j is not repeated whole", (spec) => {
  expect(() => toolRegistry.make(spec)).toThrow(/named "\w+…"/);
});
