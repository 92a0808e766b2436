import type { ChatOptions } from "../../core/index.js";
import { chosenTool, type Fields, looseParameters, type NameMap } from "../remote/index.js";

/**
 * Tools that the vendor runs itself come in `providerOptions.tools`, and are offered beside the agent's.
 * `asFunction` gives a definition or a choice the shape that the API has for it.
 */
export function toolFields(
  options: ChatOptions,
  vendorTools: unknown,
  names: NameMap,
  asFunction: (fields: Fields) => Fields,
) {
  const { tools: own = [], toolChoice } = options;
  const functions = own.map(({ function: { name, description, parameters, ...rest } }) =>
    asFunction({
      ...rest,
      name: names.toWire(name),
      ...(description && { description }),
      parameters: looseParameters(name, parameters),
    }),
  );
  const tools = [...functions, ...[vendorTools ?? []].flat()];
  const named = chosenTool(options, { count: tools.length - own.length });
  // An empty list is refused, and so is a choice without a list.
  if (tools.length === 0) return undefined;
  const choice = named === undefined ? toolChoice : asFunction({ name: names.toWire(named) });
  return { tools, tool_choice: choice };
}
