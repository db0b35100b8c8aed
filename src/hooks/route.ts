import { VerdictCache } from "../code/fresh/verdict-cache.ts";
import { openEngine } from "../recall/open-engine.ts";
import type { PromptMeaning } from "../recall/semantic/prompt-meaning.ts";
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
  /** What the optional model makes of the prompt, where it has answered in time. */
  meaning?: PromptMeaning | undefined;
}
