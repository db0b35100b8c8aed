import { basename, extname } from "node:path/posix";
import type { Anchor } from "../../model/schemas.ts";
import { mayDefine } from "../anchor/declared-names.ts";
import type { ParsedSources } from "../parsed-sources.ts";
import { nameOf, qualifiedName, Source } from "../source.ts";
import { languageOf } from "../syntax/languages.ts";
import { fileAt } from "../tree/commit-tree.ts";
import type { CodeFile, ListedTree } from "../tree/tree.ts";
import { isAlike, regionsFor } from "./assess.ts";

const MOST_READ = 5000;
const MOST_PARSED = 30;

/** JavaScript becomes TypeScript, and C becomes C++. */
function familyOf(path: string): string {
  return languageOf(path)?.replace(/^(typescript|tsx)$/, "javascript") ?? extname(path).replace("yaml", "yml");
}

/** Finds where an anchor's file or symbol has gone. */
export class MoveFinder {
  readonly #tree: ListedTree;
  readonly #sources: ParsedSources;
  readonly #plain = new Map<string, Source>();

  constructor(tree: ListedTree, sources: ParsedSources) {
    this.#tree = tree;
    this.#sources = sources;
  }

  async destination(anchor: Anchor): Promise<string | undefined> {
    // Code cannot have moved into a file that has not changed. Without the commit, any file may have.
    const changes = anchor.commit ? this.#tree.changesSince(anchor.commit) : undefined;
    const places = !changes ? this.#tree.paths() : anchor.symbol ? changes.changed : [...changes.added];
    const isNamesake = (path: string): number => Number(stem(path) === stem(anchor.path));
    const paths = places
      .filter((path) => path !== anchor.path && (familyOf(path) === familyOf(anchor.path) || isNamesake(path)))
      .sort((a, b) => isNamesake(b) - isNamesake(a))
      .slice(0, MOST_READ);
    this.#tree.prefetch(paths);
    const files = paths.flatMap((path) => {
      const state = this.#tree.read(path);
      return state.kind === "file" ? [{ path, file: state }] : [];
    });
    const same = files.find(({ path, file }) => file.hash === anchor.hash && (!changes || changes.added.has(path)));
    if (same || anchor.hash === undefined) return same?.path;
    if (!anchor.symbol)
      return files.find(({ path, file }) => isAlike(anchor, this.#plainSource(path, file).whole))?.path;

    const name = nameOf(anchor.symbol);
    const holders = files.filter(({ file }) => mayDefine(file, name)).slice(0, MOST_PARSED);
    const arrivals: { path: string; hasSameOwner: boolean }[] = [];
    for (const { path, file } of holders) {
      const regions = regionsFor({ ...anchor, namesakes: "included" }, await this.#sources.of(path, file));
      if (regions.length === 0 || (changes && !changes.added.has(path) && (await this.#wasThere(anchor, path))))
        continue;
      if (regions.some((region) => isAlike(anchor, region))) return path;
      arrivals.push({
        path,
        hasSameOwner: regions.some(({ definition }) => definition && qualifiedName(definition) === anchor.symbol),
      });
    }
    // Rewritten on the way, it is still the same symbol if it alone has newly taken a name that is not a common one.
    const [only, rival] = arrivals.filter(({ hasSameOwner }) => hasSameOwner);
    return changes && !rival && /.[A-Z_.]/.test(anchor.symbol) ? only?.path : undefined;
  }

  #plainSource(path: string, file: CodeFile): Source {
    const source = this.#plain.get(path) ?? new Source(path, file.text());
    this.#plain.set(path, source);
    return source;
  }

  /** A namesake that was already there is not where the symbol went. */
  async #wasThere(anchor: Anchor, path: string): Promise<boolean> {
    const file = anchor.commit && fileAt(this.#tree.top, anchor.commit, path);
    return !!file && regionsFor({ ...anchor, namesakes: "included" }, await this.#sources.of(path, file)).length > 0;
  }
}

const stem = (path: string): string => basename(path, extname(path));
