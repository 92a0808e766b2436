import { Registry, type Tool } from "../core/index.js";
import { AskUserTool } from "./ask-user-tool.js";
import { CalcTool } from "./calc-tool.js";
import { EchoTool } from "./echo-tool.js";

export const toolRegistry: Registry<Tool> = /* @__PURE__ */ new Registry<Tool>("tool", {
  ask_user: () => new AskUserTool(),
  calc: () => new CalcTool(),
  echo: () => new EchoTool(),
});
