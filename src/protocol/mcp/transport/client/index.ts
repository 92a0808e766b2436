export { mcpClients } from "./registry.js";
