// What earlier searches for moved code found, and what has changed in the work tree since each.
import type { Anchor } from "../../model/schemas/memory.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { ListedWorkTree } from "../tree/listed-work-tree.ts";
import { changedBetween, type Snapshot, snapshotOf } from "../tree/snapshot.ts";
import type { Redact } from "./evidence.ts";
import type { VerdictCache } from "./verdict-cache.ts";

export interface PastSearch {
  /** Undefined if the code was not found. */
  found: string | undefined;
  changed: string[];
}

export class PastSearches {
  readonly #tree: ListedWorkTree;
  readonly #cache: VerdictCache;
  readonly #redact: Redact;
  readonly #changed = new Map<string, string[] | undefined>();
  #now: { id: string; snapshot: Snapshot; mayBeKept?: boolean } | undefined;

  constructor(tree: ListedWorkTree, cache: VerdictCache, redact: Redact) {
    this.#tree = tree;
    this.#cache = cache;
    this.#redact = redact;
  }

  /** Names the work tree as it is now. */
  get snapshotId(): string {
    return this.#present().id;
  }

  of(anchor: Anchor): PastSearch | undefined {
    const search = this.#cache.search(anchor);
    const changed = search && this.#changedSince(search.snapshot);
    return changed && { found: search.found ?? undefined, changed };
  }

  note(anchor: Anchor, found: string | undefined): void {
    const now = this.#present();
    // A file's name may hold a secret.
    now.mayBeKept ??= now.snapshot.files.every(([path]) => this.#redact(path) === path);
    if (!now.mayBeKept) return;
    this.#cache.noteSearch(anchor, { snapshot: now.id, found: found ?? null }, now.snapshot);
  }

  #changedSince(id: string): string[] | undefined {
    if (id === this.snapshotId) return [];
    if (!this.#changed.has(id)) {
      const before = this.#cache.snapshot(id);
      this.#changed.set(id, before && changedBetween(this.#tree.top, before, this.#present().snapshot));
    }
    return this.#changed.get(id);
  }

  #present() {
    if (!this.#now) {
      const snapshot = snapshotOf(this.#tree);
      this.#now = { id: sha256Hex(JSON.stringify(snapshot)).slice(0, 16), snapshot };
    }
    return this.#now;
  }
}
