import { openEngine } from "../recall/open-engine.ts";
import type { StorePaths } from "../store/home/index.ts";
import type { StoreEngine } from "../store/index.ts";
import { findCauses } from "./judge-invariants.ts";

/**
 * Opens a store for work that needs no caller and no code, and closes it afterwards. Unlike a hook, it checks whether
 * the faults that froze the store have been mended.
 */
export async function withEngine<Result>(
  storePaths: StorePaths,
  work: (engine: StoreEngine) => Promise<Result>,
  readOnly = false,
): Promise<Result> {
  const engine = openEngine(storePaths, { findCauses, readOnly });
  try {
    engine.migrate();
    return await work(engine);
  } finally {
    await engine.close();
  }
}
