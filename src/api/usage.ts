import { commitCitations } from "../capture/commit-citations.ts";
import type { CodeRoot } from "../code/workspace.ts";
import { systemCode } from "../model/errors.ts";
import { countCitations, countUse, mostUsed, type Usage } from "../recall/usage.ts";
import { spoolUse } from "../store/spool.ts";
import type { Database } from "../store/sqlite.ts";
import { openState } from "../store/state.ts";
import type { Storage } from "../store/storage.ts";
import { vouchedMemory } from "../store/vouch.ts";

const WAIT_MS = 200;

export interface UsedMemory extends Usage {
  id: string;
  title: string;
}

/** A store's usage counts. They only guide, so a read goes on without them where the disk is read-only, full or busy. */
export class UsageBook {
  readonly #storage: Storage;
  readonly #code: CodeRoot | undefined;
  #state: Database | undefined;

  constructor(storage: Storage, code: CodeRoot | undefined) {
    this.#storage = storage;
    this.#code = code;
  }

  use<Result>(work: (state: Database) => Result): Result | undefined {
    const { site, log, isReadOnly } = this.#storage;
    if (isReadOnly) return undefined;
    try {
      this.#state ??= openState(site, log.info, WAIT_MS);
      return work(this.#state);
    } catch (error) {
      if (!systemCode(error)) throw error;
      return undefined;
    }
  }

  readCommits(): void {
    const code = this.#code;
    const cited = code?.hasGit && this.use((state) => countCitations(state, commitCitations(code.top)));
    if (cited) spoolUse(this.#storage.site, undefined, "cited", cited);
  }

  count(use: "recalled" | "opened", used: { id: string }[], session: string | undefined): void {
    const ids = used.map(({ id }) => id);
    this.use((state) => {
      countUse(state, use, ids);
      spoolUse(
        this.#storage.site,
        session,
        use,
        ids.map((id) => ({ id })),
      );
    });
  }

  /** The active memories that earn their place. For use inside a read. */
  top(limit: number, reader: string | undefined): UsedMemory[] {
    const storage = this.#storage;
    const scope = { reader, isolated: storage.settings.isolate_agents };
    const used: UsedMemory[] = [];
    // Some of the most used will have been forgotten since.
    for (const usage of this.use((state) => mostUsed(state, 20 * limit)) ?? []) {
      const [entry] = storage.catalog.memories(scope, "m.id = ? AND +m.status = 'active'", usage.id);
      const memory = entry && vouchedMemory(storage, entry);
      if (memory && used.push({ ...usage, title: memory.title }) === limit) break;
    }
    return used;
  }

  close(): void {
    this.#state?.close();
    this.#state = undefined;
  }
}
