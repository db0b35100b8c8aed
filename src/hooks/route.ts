import { VerdictCache } from "../code/fresh/verdict-cache.ts";
import { openEngine } from "../recall/open-engine.ts";
import type { StorePaths } from "../store/home/index.ts";
import type { EngineOptions, StoreEngine } from "../store/index.ts";

/** What a hook reads of one store. */
export interface OpenStore {
  engine: StoreEngine;
  cache: VerdictCache;
}

export const openStore = (storePaths: StorePaths, options: EngineOptions): OpenStore => ({
  engine: openEngine(storePaths, options),
  cache: new VerdictCache(storePaths.root),
});

export function closeStore({ engine, cache }: OpenStore): Promise<void> {
  cache.close();
  return engine.close();
}

/** What differs between a hook that has a process of its own and one that the running server answers. */
export interface Route {
  open(storePaths: StorePaths, options: EngineOptions): OpenStore;
  release(store: OpenStore, hasFailed: boolean): Promise<void>;
  print(output: string): void;
  /** The cosine to the prompt of each memory that is close to it in meaning, where the model has given that in time. */
  closeness?: Map<number, number> | undefined;
}
