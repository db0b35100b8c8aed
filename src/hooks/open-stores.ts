import { openEngine } from "../recall/open-engine.ts";
import type { StorePaths } from "../store/home/index.ts";
import type { EngineOptions, StoreEngine } from "../store/index.ts";

/** Between turns, the server holds no file that would stop a restore or a deletion. */
const IDLE_MS = 60_000;

interface Kept {
  engine: StoreEngine;
  options: EngineOptions;
  idle: NodeJS.Timeout;
}

/** The stores that a server keeps open from one hook to the next. One hook uses them at a time. */
export class OpenStores {
  readonly #byRoot = new Map<string, Kept>();

  readonly open = (storePaths: StorePaths, options: EngineOptions): StoreEngine => {
    const kept = this.#byRoot.get(storePaths.root);
    if (kept) {
      // The engine holds this object, and its callback belongs to the call in hand.
      Object.assign(kept.options, options);
      kept.idle.refresh();
      kept.engine.reload();
      return kept.engine;
    }
    const engine = openEngine(storePaths, options);
    const idle = setTimeout(() => void this.release(engine, true), IDLE_MS).unref();
    this.#byRoot.set(storePaths.root, { engine, options, idle });
    return engine;
  };

  /** A failure may have left the engine in any state, so the next call opens a new one. */
  readonly release = async (engine: StoreEngine, mustClose: boolean): Promise<void> => {
    if (!mustClose) return;
    clearTimeout(this.#byRoot.get(engine.storePaths.root)?.idle);
    this.#byRoot.delete(engine.storePaths.root);
    await engine.close();
  };

  async close(): Promise<void> {
    for (const { engine } of this.#byRoot.values()) await this.release(engine, true);
  }
}
