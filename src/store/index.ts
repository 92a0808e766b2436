export type { ServerStoreOptions, SqliteStoreOptions } from "./registry.js";
export { runStores } from "./registry.js";
