import type { StorePaths } from "../store/home/index.ts";
import type { EngineOptions } from "../store/index.ts";
import { closeStore, type OpenStore, openStore } from "./route.ts";

/** A session may sit unused for days, and should then hold no file open. */
const IDLE_MS = 60_000;

interface Kept {
  store: OpenStore;
  options: EngineOptions;
  idle: NodeJS.Timeout;
  cacheVersion?: string | undefined;
}

/** The stores that a server keeps open from one hook to the next. One hook uses them at a time. */
export class OpenStores {
  readonly #byRoot = new Map<string, Kept>();

  readonly open = (storePaths: StorePaths, options: EngineOptions): OpenStore => {
    const kept = this.#byRoot.get(storePaths.root) ?? this.#add(storePaths, options);
    const { engine, cache } = kept.store;
    // The engine holds this object, and its callback belongs to the call in hand.
    Object.assign(kept.options, options);
    kept.idle.refresh();
    engine.reload();
    // The file may have been replaced.
    const { version } = cache;
    if (version === undefined || version !== kept.cacheVersion) cache.close();
    kept.cacheVersion = version;
    return kept.store;
  };

  #add(storePaths: StorePaths, options: EngineOptions): Kept {
    const store = openStore(storePaths, options);
    const kept = { store, options, idle: setTimeout(() => void this.release(store, true), IDLE_MS).unref() };
    this.#byRoot.set(storePaths.root, kept);
    return kept;
  }

  /** A failure may have left the engine in any state, so the next call opens a new one. */
  readonly release = async (store: OpenStore, mustClose: boolean): Promise<void> => {
    if (!mustClose) return;
    const { root } = store.engine.storePaths;
    clearTimeout(this.#byRoot.get(root)?.idle);
    this.#byRoot.delete(root);
    await closeStore(store);
  };

  async close(): Promise<void> {
    for (const { store } of this.#byRoot.values()) await this.release(store, true);
  }
}
