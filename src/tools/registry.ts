import { Registry, type Tool } from "../core/index.js";
import { CalcTool } from "./calc-tool.js";
import { EchoTool } from "./echo-tool.js";

export const toolRegistry: Registry<Tool> = /* @__PURE__ */ new Registry<Tool>("tool", {
  calc: () => new CalcTool(),
  echo: () => new EchoTool(),
});
