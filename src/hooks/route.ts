import type { StorePaths } from "../store/home/index.ts";
import type { EngineOptions, StoreEngine } from "../store/index.ts";

/** What differs between a hook that has a process of its own and one that the running server answers. */
export interface Route {
  open(storePaths: StorePaths, options: EngineOptions): StoreEngine;
  release(engine: StoreEngine, hasFailed: boolean): Promise<void>;
  print(output: string): void;
  /** The cosine to the prompt of each memory that is close to it in meaning, where the model has given that in time. */
  closeness?: Map<number, number> | undefined;
}
