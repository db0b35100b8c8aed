// Searches the tree for code that is no longer at its anchor's path.
import { basename, extname } from "node:path/posix";
import type { Anchor } from "../../model/schemas/memory.ts";
import { mayDefine } from "../anchor/declared-names.ts";
import { rulesOf } from "../languages/rules.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { nameOf, qualifiedName, type Region, Source } from "../source.ts";
import { fileAt } from "../tree/commit-tree.ts";
import type { Changes, CodeFile, ListedTree } from "../tree/tree.ts";
import { isAlike, regionsFor } from "./assess.ts";
import { movedFolder } from "./moved-folder.ts";

const MOST_READ = 5000;
const MOST_PARSED = 30;

/** Code moves only between files of one family, such as JavaScript and TypeScript, or C and C++. */
function familyOf(path: string): string {
  const rules = rulesOf(path);
  return rules?.family ?? rules?.grammar ?? extname(path).replace("yaml", "yml");
}

interface Traits {
  stem: string;
  family: string;
}

interface Candidate {
  path: string;
  file: CodeFile;
}

/** Finds where an anchor's folder, file or symbol has gone. */
export class MoveFinder {
  readonly #tree: ListedTree;
  readonly #sources: ParsedSources;
  readonly #plain = new Map<string, Source>();
  readonly #traits = new Map<string, Traits>();
  readonly #folders = new Map<string, string | undefined>();

  constructor(tree: ListedTree, sources: ParsedSources) {
    this.#tree = tree;
    this.#sources = sources;
  }

  async destination(anchor: Anchor): Promise<string | undefined> {
    if (anchor.hash === undefined) return this.#folder(anchor.path);
    const changes = anchor.commit ? this.#tree.changesSince(anchor.commit) : undefined;
    const files = this.#candidates(anchor, changes);
    const same = files.find(({ path, file }) => file.hash === anchor.hash && (!changes || changes.added.has(path)));
    if (same) return same.path;
    if (anchor.symbol) return this.#symbol(anchor, anchor.symbol, files, changes);
    return files.find(({ path, file }) => isAlike(anchor, this.#plainSource(path, file).whole))?.path;
  }

  #folder(path: string): string | undefined {
    if (!this.#folders.has(path)) this.#folders.set(path, movedFolder(this.#tree, path));
    return this.#folders.get(path);
  }

  /** Code cannot have moved into a file that has not changed. Without the commit, any file may have. */
  #candidates(anchor: Anchor, changes: Changes | undefined): Candidate[] {
    const places = !changes ? this.#tree.paths() : anchor.symbol ? changes.changed : [...changes.added];
    const own = this.#traitsOf(anchor.path);
    const namesakes: string[] = [];
    const relatives: string[] = [];
    for (const path of places.filter((place) => place !== anchor.path)) {
      const { stem, family } = this.#traitsOf(path);
      if (stem === own.stem) namesakes.push(path);
      else if (family === own.family) relatives.push(path);
    }
    const paths = [...namesakes, ...relatives].slice(0, MOST_READ);
    this.#tree.prefetch(paths);
    return paths
      .map((path) => ({ path, file: this.#tree.read(path) }))
      .filter((one): one is Candidate => one.file.kind === "file");
  }

  async #symbol(
    anchor: Anchor,
    symbol: string,
    files: Candidate[],
    changes: Changes | undefined,
  ): Promise<string | undefined> {
    const holders = files.filter(({ file }) => mayDefine(file, nameOf(symbol))).slice(0, MOST_PARSED);
    const withSameOwner: string[] = [];
    for (const { path, file } of holders) {
      const regions = await this.#namesakesIn(anchor, path, file);
      if (regions.length === 0 || (changes && !changes.added.has(path) && (await this.#wasThere(anchor, path))))
        continue;
      if (regions.some((region) => isAlike(anchor, region))) return path;
      if (regions.some(({ definition }) => definition && qualifiedName(definition) === symbol))
        withSameOwner.push(path);
    }
    // A rewritten symbol still counts as moved if exactly one file has gained its name, and the name is no plain word.
    return changes && withSameOwner.length === 1 && /.[A-Z_.]/.test(symbol) ? withSameOwner[0] : undefined;
  }

  /** A path's stem and family are cached, because after a large rename every anchor asks about every path. */
  #traitsOf(path: string): Traits {
    const traits = this.#traits.get(path) ?? { stem: basename(path, extname(path)), family: familyOf(path) };
    this.#traits.set(path, traits);
    return traits;
  }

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
