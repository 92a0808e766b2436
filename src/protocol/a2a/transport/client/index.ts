export { a2aAgents } from "./registry.js";
