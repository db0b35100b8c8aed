import { basename } from "node:path/posix";
import { groupBy } from "../../model/group-by.ts";
import { foldersOf, type ListedTree } from "../tree/tree.ts";

/** A file that a text names. A bare file name may fit several. */
export interface NamedFile {
  paths: string[];
  start: number;
  end: number;
}

const LAST_RUN = /[\w.-]*$/;
/** A name with an extension, or after a slash, or like Makefile. Any other file's name is too likely a plain word. */
const FILE_NAMES = /(?<![\w.-])(?:[\w.-]*\.[A-Za-z]\w*|(?<=\/)[\w.-]*\w|[A-Z][a-z]+file)(?![\w/-])/g;

/** A folder counts only with a slash, since its name alone is too likely a plain word. */
const FOLDER_PATHS = /(?<![\w./@-])(?:\.\/)?((?:[\w.@-]+\/)+(?:[\w.@-]*\w)?)([<{])?/g;
/** From a denial to the end of its clause. */
const DENIED = /(?<![\w./-])(?:never|not|no|\w+n't|instead of|rather than) (?:[^,;.\n]|\.(?=\S))*/gi;

/** The text with these files' names blanked, and without the quotes and line numbers that they leave behind. */
export function withoutFiles(text: string, files: NamedFile[]): string {
  let rest = text;
  for (const { start, end } of files) rest = rest.slice(0, start) + " ".repeat(end - start) + rest.slice(end);
  return rest.replace(/[`"'] +[`"']|(?<= ):\d+\b/g, " ");
}

/** Finds the repository's files in a text. It reads backwards from each name, so paths may hold spaces or any script. */
export class PathFinder {
  readonly #tree: ListedTree;
  /** The project's top folder, with forward slashes on Windows too, since texts are read that way. */
  readonly #top: string;
  #byEnding: Map<string, string[]> | undefined;
  #folders: Set<string> | undefined;

  constructor(tree: ListedTree) {
    this.#tree = tree;
    this.#top = tree.top.replaceAll("\\", "/");
  }

  find(original: string): NamedFile[] {
    const text = original.replaceAll("\\", "/");
    return [...text.matchAll(FILE_NAMES)].flatMap((match) => {
      const end = match.index + match[0].length;
      const fits = this.#ending(match[0]).map((path) => ({ path, length: this.#fit(path, text, end) }));
      const longest = fits.reduce((most, { length }) => Math.max(most, length), 0);
      const best = fits.filter(({ length }) => length === longest).map(({ path }) => path);
      const whole = best.find((path) => path.length === longest);
      // A bare name may mean a file at any depth. The one at the top is listed first.
      const paths = !whole ? best : whole.includes("/") ? [whole] : [whole, ...best.filter((path) => path !== whole)];
      return longest > 0 ? [{ paths, start: end - longest, end }] : [];
    });
  }

  /**
   * The folders that a text names by their path from the top. "Never in test/" holds all the more once that is gone,
   * and "docs/<topic>" is a pattern for names.
   */
  folders(text: string): string[] {
    const paths = [...text.replace(DENIED, "").matchAll(FOLDER_PATHS)].flatMap(([, path = "", placeholder]) =>
      placeholder ? [] : path.replace(/\/$/, ""),
    );
    return [...new Set(paths)].filter((path) => this.#isFolder(path));
  }

  #isFolder(path: string): boolean {
    // Git lists a repository inside this one with a slash at its end.
    this.#folders ??= new Set(this.#tree.paths().flatMap((file) => foldersOf(file.replace(/\/$/, ""))));
    return this.#folders.has(path);
  }

  #ending(run: string): string[] {
    this.#byEnding ??= groupBy(this.#tree.paths(), (path) => LAST_RUN.exec(basename(path))?.[0] ?? "");
    return this.#byEnding.get(run) ?? [];
  }

  /** How much of the end of `path`, in whole names, the text spells out; 0 if the text names some other path. */
  #fit(path: string, text: string, end: number): number {
    for (let tail = path; ; tail = tail.slice(tail.indexOf("/") + 1)) {
      const before = text.slice(Math.max(0, end - tail.length - this.#top.length - 1), Math.max(0, end - tail.length));
      if (text.endsWith(tail, end)) {
        const isRooted = /(^|[^\w./-])\.?\/$/.test(before) || (tail === path && before === `${this.#top}/`);
        if (isRooted || !/[\w./-]$/.test(before)) return tail.length;
      }
      if (!tail.includes("/")) return 0;
    }
  }
}
