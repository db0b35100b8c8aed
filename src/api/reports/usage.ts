import { commitCitations } from "../../capture/sessions/commit-citations.ts";
import type { CodeRoot } from "../../code/workspace.ts";
import type { Caller } from "../../model/caller.ts";
import { unlessSystemError } from "../../model/errors.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { countCitations, countUse, mostUsed, type Usage } from "../../recall/usage/usage.ts";
import { KeptState, type StoreEngine, verifiedMemory } from "../../store/index.ts";
import { spoolUse } from "../../store/sharing/index.ts";

const WAIT_MS = 200;

export interface UsedMemory extends Usage {
  id: string;
  title: string;
}

/**
 * A store's usage counts. They are not essential, so a read goes on without them if the disk is read-only, full or
 * busy.
 */
export class UsageCounts {
  readonly #engine: StoreEngine;
  readonly #code: CodeRoot | undefined;
  readonly #state: KeptState;

  constructor(engine: StoreEngine, code: CodeRoot | undefined) {
    this.#engine = engine;
    this.#code = code;
    this.#state = new KeptState(engine.storePaths, engine.log.info, WAIT_MS);
  }

  use<Result>(work: (state: Database) => Result): Result | undefined {
    return this.#engine.isReadOnly ? undefined : unlessSystemError(() => this.#state.use(work));
  }

  readCommits(): void {
    const code = this.#code;
    const cited = code?.hasGit && this.use((state) => countCitations(state, commitCitations(code.top)));
    if (cited) spoolUse(this.#engine.storePaths, undefined, "cited", cited);
  }

  count(use: "recalled" | "opened", used: { id: string }[], { agent, session }: Caller): void {
    const ids = used.map(({ id }) => id);
    this.use((state) => {
      countUse(state, use, ids);
      if (use === "opened" && agent !== undefined) countUse(state, "opened_by_agents", ids);
      spoolUse(
        this.#engine.storePaths,
        session,
        use,
        ids.map((id) => ({ id })),
      );
    });
  }

  /** The most used active memories. For use inside a read. */
  top(limit: number, reader: string | undefined): UsedMemory[] {
    const engine = this.#engine;
    const scope = { reader, isolated: engine.settings.isolate_agents, view: "served" } as const;
    const used: UsedMemory[] = [];
    // Some of the most used will have been forgotten since.
    for (const usage of this.use((state) => mostUsed(state, 20 * limit)) ?? []) {
      const entry = engine.catalog.memory(scope, { id: usage.id, status: "active" });
      const memory = entry && verifiedMemory(engine, entry);
      if (memory && used.push({ ...usage, title: memory.title }) === limit) break;
    }
    return used;
  }

  close(): void {
    this.#state.close();
  }
}
