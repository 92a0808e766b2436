import { InMemoryRunStore } from "../index.js";

/**
 * A view of `store` for a runner that dies at its write number `fatal`, just before or just after that write lands.
 * A dead runner's calls all fail. Its lease is freed, as if it had run out.
 */
export function dying(store: InMemoryRunStore, fatal: number, lands = false) {
  const view = Object.assign(new InMemoryRunStore(), { writes: 0, dead: false });
  for (const method of ["claim", "renew", "release", "load", "append"]) {
    view[method] = async (...args) => {
      if (view.dead) throw new Error("killed");
      if (method !== "append" || ++view.writes !== fatal) return store[method](...args);
      view.dead = true;
      if (lands) await store.append(...args);
      await store.release(args[0], "running");
      throw new Error("killed");
    };
  }
  return view;
}
