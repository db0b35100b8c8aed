// What earlier searches for moved code found, and what has changed in the work tree since each.

import { lazy } from "../../model/lazy.ts";
import { memoize } from "../../model/memoize.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { isAncestor, resolveCommit } from "../git/git.ts";
import type { ListedWorkTree } from "../tree/listed-work-tree.ts";
import { changedBetween, pathsIn, type Snapshot, snapshotOf } from "../tree/snapshot.ts";
import type { Redact } from "./evidence.ts";
import { type Search, shortHash, type VerdictCache } from "./verdict-cache.ts";

/** How the work tree differs from the one that was searched. */
interface Since {
  changed: string[];
  /** False after a rebase or a switch of branches, when git may know of other renames. */
  isSameHistory: boolean;
}

export interface PastSearch extends Since {
  /** Undefined if the code was not found. */
  found: string | undefined;
  /** Keeps the same answer for the work tree as it is now. */
  renew(): void;
}

export class PastSearches {
  readonly #tree: ListedWorkTree;
  readonly #cache: VerdictCache;
  readonly #redact: Redact;

  constructor(tree: ListedWorkTree, cache: VerdictCache, redact: Redact) {
    this.#tree = tree;
    this.#cache = cache;
    this.#redact = redact;
  }

  /** Names the work tree as it is now. */
  get snapshotId(): string {
    return this.#present().id;
  }

  /** Undefined if there was none, or if something that its answer rested on has changed. */
  of(anchor: Anchor): PastSearch | undefined {
    const search = this.#cache.search(this.#tree.top, anchor);
    const since = search && this.#changedSince(search.snapshot);
    if (!since || (search.lackedCommit && !this.#lacks(anchor.commit))) return undefined;
    const { found, witnesses } = search;
    const isWitness = (path: string): boolean => witnesses.length > 0 && witnesses.includes(shortHash(path));
    if (since.changed.some((path) => path === found || isWitness(path))) return undefined;
    return { ...since, found: found ?? undefined, renew: () => this.#keep(anchor, search) };
  }

  /** `witnesses` are the other paths whose change or removal could give another answer. */
  note(anchor: Anchor, found: string | undefined, witnesses: string[]): void {
    if (found && this.#redact(found) !== found) return;
    const lackedCommit = this.#lacks(anchor.commit);
    this.#keep(anchor, { found: found ?? null, witnesses: witnesses.map(shortHash), lackedCommit });
  }

  #keep(anchor: Anchor, search: Omit<Search, "snapshot"> & Partial<Search>): void {
    const now = this.#present();
    if (search.snapshot === now.id) return;
    // A file's name may hold a secret, or text that has been purged.
    now.mayBeKept ??= pathsIn(now.snapshot).every((path) => this.#redact(path) === path);
    if (now.mayBeKept) this.#cache.noteSearch(this.#tree.top, anchor, { ...search, snapshot: now.id }, now.snapshot);
  }

  readonly #lacks = memoize(
    (commit: string | undefined) => !!commit && this.#tree.hasGit && !resolveCommit(this.#tree.top, commit),
  );

  readonly #changedSince = memoize((id: string): Since | undefined => {
    if (id === this.snapshotId) return { changed: [], isSameHistory: true };
    const [before, now, { top }] = [this.#cache.snapshot(id), this.#present().snapshot, this.#tree];
    const changed = before && changedBetween(top, before, now);
    const [from, to] = [before?.commit, now.commit];
    return changed && { changed, isSameHistory: !from || !to || from === to || isAncestor(top, from, to) };
  });

  readonly #present = lazy((): { id: string; snapshot: Snapshot; mayBeKept?: boolean } => {
    const snapshot = snapshotOf(this.#tree);
    return { id: shortHash(JSON.stringify(snapshot)), snapshot };
  });
}
