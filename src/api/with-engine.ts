import { findCauses } from "../doctor/examine.ts";
import { INDEX_UPDATERS } from "../recall/index/index-updaters.ts";
import { StoreEngine } from "../store/engine.ts";
import type { StorePaths } from "../store/home/store-paths.ts";

/** Opens a store for work that needs no caller and no code, and closes it afterwards. */
export async function withEngine<Result>(
  storePaths: StorePaths,
  work: (engine: StoreEngine) => Promise<Result>,
  readOnly = false,
): Promise<Result> {
  const engine = new StoreEngine(storePaths, { indexUpdaters: INDEX_UPDATERS, findCauses, readOnly });
  try {
    engine.migrate();
    return await work(engine);
  } finally {
    await engine.close();
  }
}
