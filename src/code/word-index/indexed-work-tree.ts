// A work tree that is listed and searched through the word index. Only the files that differ from the indexed commit
// are read. Where there is no index, or too much differs, git does the work.

import { lazy } from "../../model/lazy.ts";
import { declaredNames, isSource, plainlyDeclaredNames } from "../anchor/declared-names.ts";
import { isSearched } from "../claims/word-search.ts";
import { gitGrep, gitList } from "../git/git.ts";
import { type Change, gitChanges } from "../git/status.ts";
import { filesHolding } from "../git/words.ts";
import { ListedWorkTree } from "../tree/listed-work-tree.ts";
import { isListed } from "../tree/walk.ts";
import { type Role, termsOf } from "./terms.ts";
import type { Base, WordIndex, WordIndexReader } from "./word-index.ts";

/** With more changed files than this, git searches the whole tree sooner than they are read. */
const MOST_CHANGED = 2000;

export interface IndexOptions {
  reader: WordIndexReader;
  recipe: string;
  /** Takes the work tree to be as its commit has it, which spares git a look at every file. */
  assumesClean?: boolean;
}

interface View {
  base: Base;
  /** The paths about which the index is wrong or silent, and those of them that are there. */
  changes: Map<string, Change>;
  present: string[];
  /** Those that are read at each search, and the submodules that git searches because they are too large for that. */
  read: string[];
  grepped: string[];
}

export class IndexedWorkTree extends ListedWorkTree {
  readonly #options: IndexOptions;
  #listing: string | undefined;
  #paths: string[] | undefined;

  constructor(top: string, hasGit: boolean, options: IndexOptions) {
    super(top, hasGit);
    this.#options = options;
  }

  /** Whether the index is used, and has more than this many files. */
  isIndexedWith(files: number): boolean {
    return (this.#base()?.size ?? 0) > files && this.#view() !== undefined;
  }

  override paths(): string[] {
    const listing = this.#paths ? undefined : this.#listed();
    if (listing !== undefined) this.#paths = this.#withChanges(listing.split("\0").filter(Boolean), () => true);
    return this.#paths ?? super.paths();
  }

  override pathsWith(text: string): string[] {
    const listing = text && !text.includes("\0") ? this.#listed() : undefined;
    if (listing === undefined) return super.pathsWith(text);
    const found: string[] = [];
    for (let at = listing.indexOf(text); at >= 0; ) {
      const end = listing.indexOf("\0", at);
      found.push(listing.slice(listing.lastIndexOf("\0", at) + 1, end));
      at = listing.indexOf(text, end);
    }
    return this.#withChanges(found, (path) => path.includes(text));
  }

  possibleManifests(): string[] {
    const view = this.#view();
    return view ? this.#withChanges(view.base.manifests, () => true) : this.paths();
  }

  override search(words: string[]): Map<string, string[]> | undefined {
    return this.holding(words, Infinity) ?? super.search(words);
  }

  holding(words: string[], most: number): Map<string, string[]> | undefined {
    if (this.surelyLacks(words, isSearched)) return new Map();
    const indexed = this.#lookUp(words, "word", most);
    const view = this.#view();
    if (!indexed || !view) return undefined;
    const changed = view.read.filter(isSearched);
    const large = changed.filter((path) => {
      const state = this.read(path);
      return state.kind === "opaque" && state.exists;
    });
    const inLarge = large.length > 0 ? this.inTime(() => gitGrep(this.top, words, { paths: large })) : new Map();
    const inSubmodules = inLarge && this.grepIn(view.grepped, words);
    if (!inLarge || !inSubmodules) return undefined;
    const parts = [indexed, filesHolding(this, changed, words), inLarge, inSubmodules];
    return new Map(
      words.map((word) => [
        word,
        parts
          .flatMap((part) => part.get(word) ?? [])
          .filter(isSearched)
          .sort(),
      ]),
    );
  }

  declaring(names: string[], role: Exclude<Role, "word">, most: number): Map<string, string[]> | undefined {
    if (this.surelyLacks(names, isSource)) return new Map();
    const found = this.#lookUp(names, role, most);
    const { read = [], grepped = [] } = this.#view() ?? {};
    const inSubmodules = found && this.grepIn(grepped, names);
    if (!found || !inSubmodules) return undefined;
    for (const path of [...new Set([...read, ...[...inSubmodules.values()].flat()])].filter(isSource)) {
      const file = this.read(path);
      if (file.kind !== "file" || !names.some((name) => file.text().includes(name))) continue;
      const declared = role === "declared" ? declaredNames(file) : plainlyDeclaredNames(file);
      for (const name of names) if (declared.has(name)) found.get(name)?.push(path);
    }
    for (const paths of found.values()) paths.sort();
    return found;
  }

  protected override isLeftOut(path: string): boolean {
    if (!this.#view()) return super.isLeftOut(path);
    return !this.#options.assumesClean && this.sparsePaths().has(path);
  }

  #withChanges(indexed: string[], isWanted: (path: string) => boolean): string[] {
    const { changes, present = [] } = this.#view() ?? {};
    const all = [...indexed.filter((path) => !changes?.has(path)), ...present.filter(isWanted)];
    return present.length > 0 ? all.sort() : all;
  }

  /** The unchanged files that have each word. */
  #lookUp(words: string[], role: Role, most: number): Map<string, string[]> | undefined {
    const queries = words.map((word) => ({ word, terms: termsOf(word, role) }));
    if (queries.some(({ terms }) => terms.length === 0)) return undefined;
    return this.#query((index, { changes }) => {
      // Any changed file may be among those that the index gives.
      const filesWith = (terms: string[]): string[] =>
        index.filesWith(terms, most + changes.size).filter((path) => !changes.has(path));
      return new Map(queries.map(({ word, terms }) => [word, filesWith(terms)]));
    });
  }

  #listed(): string | undefined {
    this.#listing ??= this.#query((index) => index.listing());
    return this.#listing;
  }

  /** Undefined if there is no index, or if a refresh has moved it since the changes were listed. */
  #query<Result>(query: (index: WordIndex, view: View) => Result): Result | undefined {
    const view = this.#view();
    return (
      view &&
      this.#options.reader.read((index) => (index.commit() === view.base.commit ? query(index, view) : undefined))
    );
  }

  readonly #view = lazy(() => this.inTime(() => this.#open()));

  readonly #base = lazy((): Base | undefined => {
    const { reader, recipe } = this.#options;
    const base = this.hasGit ? reader.read((index) => index.base()) : undefined;
    return base?.recipe === recipe ? base : undefined;
  });

  #open(): View | undefined {
    const base = this.#base();
    const committed = base && this.commit && gitChanges(this.top, base.commit, this.commit);
    if (!base || !committed || committed.size + base.leftOut.length > MOST_CHANGED) return undefined;
    const uncommitted = this.#options.assumesClean ? [] : this.status();
    const all = base.leftOut.length > 0 ? gitList(this.top, ["ls-tree", "-r", "-z", "--name-only", base.commit]) : [];
    if (!uncommitted || !all) return undefined;
    const unindexed = [...base.leftOut.map((at) => all[at] ?? ""), ...this.submoduleFiles()];
    const changes = new Map<string, Change>([
      ...unindexed.map((path): [string, Change] => [path, "changed"]),
      ...committed,
      ...uncommitted,
    ]);
    const present = [...changes].flatMap(([path, change]) => (change !== "deleted" && isListed(path) ? path : []));
    const isFew = (paths: string[]): boolean => paths.filter(isSearched).length <= MOST_CHANGED;
    if (isFew(present)) return { base, changes, present, read: present, grepped: [] };
    const inSubmodules = new Set(this.submoduleFiles());
    const read = present.filter((path) => !inSubmodules.has(path));
    return isFew(read) ? { base, changes, present, read, grepped: this.checkedOutSubmodules() } : undefined;
  }
}
