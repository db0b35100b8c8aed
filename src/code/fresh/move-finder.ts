// Searches the tree for code that is no longer at its anchor's path.
import { basename, extname } from "node:path/posix";
import { groupBy } from "../../model/group-by.ts";
import { memoize } from "../../model/memoize.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { fileAnchor } from "../anchor/build.ts";
import { mayDefine } from "../anchor/declared-names.ts";
import { git, resolveCommit } from "../git/git.ts";
import { rulesOf } from "../languages/parse-rules.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { nameOf, qualifiedName, type Region, Source } from "../source.ts";
import { bareName } from "../tokens.ts";
import { CommitTree, fileAt } from "../tree/commit-tree.ts";
import { type Changes, type CodeFile, foldersOf, type ListedTree, type PathState } from "../tree/tree.ts";
import { isAlike, regionsFor, SAME_CODE_SHARE } from "./assess.ts";
import type { PastSearch, PastSearches } from "./past-searches.ts";
import { Renames } from "./renames.ts";

const MOST_FOLDERS_TRIED = 5;
const MOST_FILES_COMPARED = 20;

/** The newest commit in the tree's history that has the folder. */
function lastHolding({ top, commit }: ListedTree, folder: string): CommitTree | undefined {
  const lastChange = commit && git(top, ["rev-list", "-1", commit, "--", folder])?.trim();
  for (const ref of lastChange ? [commit, `${lastChange}^`] : []) {
    const tree = resolveCommit(top, ref) ? new CommitTree(top, ref) : undefined;
    if (tree?.read(folder).kind === "folder") return tree;
  }
  return undefined;
}

function isSameFile(name: string, before: PathState, now: PathState): boolean {
  if (before.kind !== "file" || now.kind !== "file") return false;
  if (before.hash === now.hash) return true;
  const anchor = fileAnchor({ source: new Source(name, before.text()), hash: before.hash }, []);
  return isAlike(anchor, new Source(name, now.text()).whole);
}

/**
 * The new folder that has at least half of a missing one's files, under the names that they had in it. A folder's
 * anchor has no fingerprint, so git's record of what the folder last held is compared instead.
 */
function movedFolder(tree: ListedTree, folder: string): string | undefined {
  const before = lastHolding(tree, folder);
  if (!before) return undefined;
  const inside = before.paths().filter((path) => path.startsWith(`${folder}/`));
  const names = new Set(inside.map((path) => path.slice(folder.length + 1)));
  const arrivals = [...(tree.changesSince(before.commit)?.added ?? [])]
    .flatMap((path) => foldersOf(path).map((place) => ({ place, name: path.slice(place.length + 1) })))
    .filter(({ place, name }) => names.has(name) && before.read(place).kind === "absent");
  const candidates = [...groupBy(arrivals, ({ place }) => place)].sort((a, b) => b[1].length - a[1].length);
  for (const [place, found] of candidates.slice(0, MOST_FOLDERS_TRIED)) {
    const sample = found.slice(0, MOST_FILES_COMPARED).map(({ name }) => name);
    before.prefetch(sample.map((name) => `${folder}/${name}`));
    tree.prefetch(sample.map((name) => `${place}/${name}`));
    const same = sample.filter((name) =>
      isSameFile(name, before.read(`${folder}/${name}`), tree.read(`${place}/${name}`)),
    );
    if ((same.length / sample.length) * found.length >= SAME_CODE_SHARE * names.size) return place;
  }
  return undefined;
}

const MOST_READ = 5000;
const MOST_PARSED = 30;

/** Code moves only between files of one family, such as JavaScript and TypeScript, or C and C++. */
function familyOf(path: string): string {
  const rules = rulesOf(path);
  return rules?.family ?? rules?.grammar ?? extname(path).replace("yaml", "yml");
}

interface Candidate {
  path: string;
  file: CodeFile;
}

/** Finds where an anchor's folder, file or symbol has gone. */
export class MoveFinder {
  readonly #tree: ListedTree;
  readonly #sources: ParsedSources;
  readonly #renames: Renames;
  readonly #searches: PastSearches | undefined;
  readonly #plain = new Map<string, Source>();

  constructor(tree: ListedTree, sources: ParsedSources, searches?: PastSearches) {
    this.#searches = searches;
    this.#tree = tree;
    this.#sources = sources;
    this.#renames = new Renames(tree);
  }

  /** An earlier search's answer stands until a file changes that could give another. */
  async destination(anchor: Anchor): Promise<string | undefined> {
    const past = this.#searches?.of(anchor);
    if (past && !this.#mayDiffer(anchor, past)) {
      past.renew();
      return past.found;
    }
    const witnesses: string[] = [];
    const found = await this.#search(anchor, witnesses);
    this.#searches?.note(anchor, found, witnesses);
    return found;
  }

  #mayDiffer(anchor: Anchor, { changed, isSameHistory }: PastSearch): boolean {
    if (changed.length > (anchor.hash === undefined ? 0 : MOST_READ)) return true;
    // A commit that takes the file away, or another history, may show git a rename.
    if ((!isSameHistory || changed.includes(anchor.path)) && this.#tree.read(anchor.path).kind === "absent")
      return true;
    const { symbol } = anchor;
    return this.#candidates(anchor, changed).some(
      ({ path, file }) =>
        file.hash === anchor.hash ||
        (symbol ? mayDefine(file, nameOf(symbol)) : isAlike(anchor, this.#plainSource(path, file).whole)),
    );
  }

  /** Adds to `witnesses` the paths that bear on the answer without being it. */
  async #search(anchor: Anchor, witnesses: string[]): Promise<string | undefined> {
    if (anchor.hash === undefined) return this.#folder(anchor.path);
    const renamed =
      this.#tree.read(anchor.path).kind === "absent" ? this.#renames.follow(anchor.path, witnesses) : undefined;
    if (renamed && !anchor.symbol) return renamed;
    const changes = anchor.commit ? this.#tree.changesSince(anchor.commit) : undefined;
    // Of a file that git saw deleted, a likeness under another name is chance. A symbol may be anywhere.
    const name = renamed === null && !anchor.symbol ? basename(anchor.path) : undefined;
    // Code cannot have moved into a file that has not changed. Without the commit, any file may have.
    const places = !changes ? this.#tree.paths() : anchor.symbol ? changes.changed : [...changes.added];
    const all = this.#candidates(anchor, places).sort(
      (a, b) => Number(b.path === renamed) - Number(a.path === renamed),
    );
    const files = all.filter(({ path, file }) => !name || basename(path) === name || file.hash === anchor.hash);
    const same = files.find(({ path, file }) => file.hash === anchor.hash && (!changes || changes.added.has(path)));
    if (same) return same.path;
    const { symbol } = anchor;
    if (!symbol) return files.find(({ path, file }) => isAlike(anchor, this.#plainSource(path, file).whole))?.path;
    const holders = files.filter(({ file }) => mayDefine(file, nameOf(symbol))).slice(0, MOST_PARSED);
    witnesses.push(...holders.map(({ path }) => path));
    return this.#symbol(anchor, symbol, holders, changes);
  }

  /** Whether any file defines a symbol of the anchor's name. */
  async hasNamesake(anchor: Anchor): Promise<boolean> {
    const name = nameOf(anchor.symbol ?? "");
    const found = this.#tree.declaring?.([bareName(name)], "declared", MOST_PARSED) ?? this.#tree.search([name]);
    const paths = (found ? [...found.values()].flat() : this.#tree.paths()).filter((path) => rulesOf(path));
    const holders = this.#filesAt(paths).filter(({ file }) => mayDefine(file, name));
    for (const { path, file } of holders.slice(0, MOST_PARSED)) {
      if ((await this.#namesakesIn(anchor, path, file)).length > 0) return true;
    }
    return false;
  }

  readonly #folder = memoize((path: string) => movedFolder(this.#tree, path));

  #candidates(anchor: Anchor, places: string[]): Candidate[] {
    const own = this.#traitsOf(anchor.path);
    const namesakes: string[] = [];
    const relatives: string[] = [];
    for (const path of places.filter((place) => place !== anchor.path)) {
      const { stem, family } = this.#traitsOf(path);
      if (stem === own.stem) namesakes.push(path);
      else if (family === own.family) relatives.push(path);
    }
    return this.#filesAt([...namesakes, ...relatives]);
  }

  #filesAt(all: string[]): Candidate[] {
    const paths = all.slice(0, MOST_READ);
    this.#tree.prefetch(paths);
    return paths
      .map((path) => ({ path, file: this.#tree.read(path) }))
      .filter((one): one is Candidate => one.file.kind === "file");
  }

  async #symbol(
    anchor: Anchor,
    symbol: string,
    holders: Candidate[],
    changes: Changes | undefined,
  ): Promise<string | undefined> {
    const withSameOwner: string[] = [];
    for (const { path, file } of holders) {
      const regions = await this.#namesakesIn(anchor, path, file);
      if (regions.length === 0 || (changes && !changes.added.has(path) && (await this.#wasThere(anchor, path))))
        continue;
      if (regions.some((region) => isAlike(anchor, region))) return path;
      // A text that names a symbol without its file or its class is content with any owner.
      const isAnyOwner = anchor.claim?.name === nameOf(symbol) && anchor.spelling === undefined;
      if (regions.some(({ definition }) => definition && (isAnyOwner || qualifiedName(definition) === symbol)))
        withSameOwner.push(path);
    }
    // A rewritten symbol still counts as moved if exactly one file has gained its name, and the name is no plain word.
    return changes && withSameOwner.length === 1 && /.[A-Z_.]/.test(symbol) ? withSameOwner[0] : undefined;
  }

  /** A path's stem and family are cached, because after a large rename every anchor asks about every path. */
  readonly #traitsOf = memoize((path: string) => ({ stem: basename(path, extname(path)), family: familyOf(path) }));

  async #namesakesIn(anchor: Anchor, path: string, file: CodeFile): Promise<Region[]> {
    return regionsFor({ ...anchor, namesakes: "included" }, await this.#sources.of(path, file));
  }

  #plainSource(path: string, file: CodeFile): Source {
    const source = this.#plain.get(path) ?? new Source(path, file.text());
    this.#plain.set(path, source);
    return source;
  }

  /** A namesake that was already there is not where the symbol went. */
  async #wasThere(anchor: Anchor, path: string): Promise<boolean> {
    const file = anchor.commit && fileAt(this.#tree.top, anchor.commit, path);
    return !!file && (await this.#namesakesIn(anchor, path, file)).length > 0;
  }
}
