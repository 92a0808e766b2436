import { checkConfig, checkCount, checkProvider, checkSpelling, SpineError } from "../../../../core/index.js";
import { llmProviders } from "../../../../llm/index.js";
import type { ConnectionSetup } from "./connection.js";
import { elicit } from "./elicitation.js";
import type { Answer } from "./exchange.js";
import type { McpClientOptions } from "./options.js";
import { sample } from "./sampling.js";

const KNOWN = [
  "name",
  "sdk",
  "revision",
  "timeoutMs",
  "connectTimeoutMs",
  "pauseTimeoutMs",
  "sampling",
  "onListChanged",
  "onWarning",
];

/** Checks the options that every transport shares, and fills in their defaults. */
export function clientSetup(
  label: string,
  options: McpClientOptions,
): { connection: ConnectionSetup; answer: Answer; pauseTimeoutMs: number } {
  checkSpelling(options, KNOWN, { timeout: "timeoutMs" });
  const { name: server = label, sdk, revision = "auto", sampling, onListChanged } = options;
  const { timeoutMs = 60_000, connectTimeoutMs = 60_000, pauseTimeoutMs = 86_400_000 } = options;
  const { onWarning = (message: string) => process.emitWarning(message) } = options;
  checkConfig([undefined, "v1", "v2"].includes(sdk), 'The sdk of an MCP client must be "v1" or "v2".');
  checkConfig(
    ["auto", "2025", "2026"].includes(revision),
    'The revision of an MCP client must be "auto", "2025" or "2026".',
  );
  checkConfig(sdk !== "v1" || revision !== "2026", 'The v1 SDK does not speak the 2026 revision. Use sdk: "v2".');
  for (const [option, ms] of Object.entries({ timeoutMs, connectTimeoutMs, pauseTimeoutMs })) checkCount(ms, option, 1);
  const provider =
    typeof sampling === "string" ? llmProviders.make(sampling) : sampling && checkProvider(sampling, "sampling");

  const answer: Answer = async ({ method, params = {} }, key, call) => {
    if (method === "elicitation/create") return elicit(params, key, call);
    if (method === "sampling/createMessage" && provider) return sample(provider, params, key, call);
    const remedy = method === "sampling/createMessage" ? " To allow it, give the client a sampling provider." : "";
    throw new SpineError(
      "invalid_request",
      `The MCP server "${server}" asked for ${method}, which this client does not offer.${remedy}`,
    );
  };
  const warned = new Set<string>();
  const connection: ConnectionSetup = {
    server,
    revision,
    timeoutMs,
    connectTimeoutMs,
    onListChanged,
    capabilities: { elicitation: { form: {} }, ...(provider && { sampling: {} }) },
    answer: (ask, signal) => answer(ask, "mcp", { signal }),
    warn(message) {
      if (warned.size < warned.add(message).size) onWarning(`The MCP server "${server}": ${message}`);
    },
  };
  return { connection, answer, pauseTimeoutMs };
}
