import { type Agent, type LlmProvider, Registry, type Tool } from "../core/index.js";
import { llmProviders } from "../llm/index.js";
import { toolRegistry } from "../tools/index.js";
import { FunctionAgent } from "./function-agent.js";
import { FunctionCallingAgent, type FunctionCallingAgentOptions, LlmAgent } from "./function-calling-agent.js";
import { LlmToolPolicy, type LlmToolPolicyOptions } from "./llm-tool-policy.js";
import { SyntaxToolPolicy } from "./syntax-tool-policy.js";
import type { ToolPolicy } from "./tool-policy.js";
import { ToolUsingAgent } from "./tool-using-agent.js";

/** A part may be given as itself, or as a spec for its own registry. */
const part = <T extends object>(registry: Registry<T>, given: T | string): T =>
  typeof given === "string" ? registry.make(given) : given;

/** `llm` takes its provider as an option or as the argument, as in `llm:openai:gpt-4o`. The default is `mock`. */
export const toolPolicies: Registry<ToolPolicy> = /* @__PURE__ */ new Registry<ToolPolicy>("tool policy", {
  offline: () => new SyntaxToolPolicy(),
  llm: ({ provider, ...options }: LlmToolPolicyOptions & { provider?: LlmProvider | string }, spec) =>
    new LlmToolPolicy(part(llmProviders, spec ?? provider ?? "mock"), options),
});

interface AgentParts extends FunctionCallingAgentOptions {
  readonly name?: string;
  readonly run?: ConstructorParameters<typeof FunctionAgent>[1];
  readonly provider?: LlmProvider | string;
  readonly policy?: ToolPolicy | string;
  readonly tools?: readonly (Tool | string)[];
}

const providerOf = ({ provider = "mock" }: AgentParts) => part(llmProviders, provider);
const toolsOf = ({ tools = [] }: AgentParts) => tools.map((tool) => part(toolRegistry, tool));

/** The argument is the agent's name. With no options, each kind is made from the offline defaults. */
export const agentRegistry: Registry<Agent> = /* @__PURE__ */ new Registry<Agent>("agent", {
  function: (parts: AgentParts, name = parts.name ?? "function") =>
    new FunctionAgent(name, parts.run ?? ((task) => task), parts),
  llm: (parts: AgentParts, name = parts.name ?? "llm") => new LlmAgent(name, providerOf(parts), parts),
  "function-calling": (parts: AgentParts, name = parts.name ?? "function-calling") =>
    new FunctionCallingAgent(name, providerOf(parts), toolsOf(parts), parts),
  "tool-using": (parts: AgentParts, name = parts.name ?? "tool-using") =>
    new ToolUsingAgent(name, part(toolPolicies, parts.policy ?? "offline"), toolsOf(parts), parts),
});
