// Finds which of the project's code and settings files hold a word.

import { memoize } from "../../model/memoize.ts";
import { languageOf } from "../languages/languages.ts";
import { Source } from "../source.ts";
import { type Codebase, isOwn } from "./codebase.ts";

const MOST_FILES_READ = 30;
/** Of a common word, this many files are asked for at first. */
const MOST_LISTED = 200;
const WORDS = /["'][a-z]+["']|[\w-]+/g;

/** What is written about the code, or generated from it. A word that is left only there is gone. */
export const NOT_CODE =
  /\.(md[cx]?|markdown|rst|txt|adoc|lock|snap|svg|map|log|sarif|min\.js|csv|jsonl)$|-lock\.\w+$|(^|\/)(\.idea\/|\.cursorrules$|go\.sum$)/i;
const TEST =
  /(^|[/.])(tests?|specs?|__tests__|e2e|examples?|\w+Tests?)\/|[._-](test|spec)\.\w+$|(^|\/)test_|Tests?\.\w+$/i;
const SETTINGS =
  /\.(json[c5]?|ya?ml|toml|xml|ini|cfg|conf|properties|env|sh|bash|ps1|html?)(\.\w+)?$|(^|\/)(\.[^/]*|[^./]*)$/;

export const isTest = (path: string): boolean => TEST.test(path) || !isOwn(path);
/** Whether a file is the program itself, in any language, and neither a test, a setting nor a shell script. */
export const isProgram = (path: string): boolean => !isTest(path) && !SETTINGS.test(path);

const MEDIA = /\.(png|jpe?g|gif|webp|ico|pdf|woff2?|[ot]tf|mp[34]|mov|zip|gz|jar|wasm)$/i;

/** Whether the words of a file count. */
export const isSearched = (path: string): boolean => !NOT_CODE.test(path) && !MEDIA.test(path);

export const RANKS = 4;
/** The lower its rank, the better a file shows that the project has a word. */
export const rankOf = (path: string): number =>
  isProgram(path) ? Number(!languageOf(path)) : 2 + Number(isTest(path));

export class WordSearch {
  readonly #code: Codebase;
  readonly #files = new Map<string, string[]>();
  /** The words whose files are known to be all of them. */
  readonly #complete = new Set<string>();
  readonly #expected = new Set<string>();
  readonly #codeOf = memoize((path: string) => new Source(path, this.#code.text(path) ?? "").whole.code);

  constructor(code: Codebase) {
    this.#code = code;
  }

  /** These words will be asked for, so the next search takes them along. */
  expect(words: string[]): void {
    for (const word of words) if (!this.#files.has(word)) this.#expected.add(word);
  }

  /** Whether any file has the word, if only in a comment. */
  has(word: string): boolean {
    this.#load([word]);
    return this.#files.get(word)?.length !== 0;
  }

  #load(words: string[]): void {
    if (words.every((word) => this.#files.has(word))) return;
    this.expect(words);
    const wanted = [...this.#expected];
    this.#expected.clear();
    this.#search(wanted, MOST_LISTED);
  }

  #search(words: string[], most: number): void {
    const { tree } = this.#code;
    const indexed = tree.holding?.(words, most);
    const found = indexed ?? tree.search(words) ?? this.#readAll(words);
    for (const word of words) {
      const all = found.get(word) ?? [];
      if (!indexed || all.length < most) this.#complete.add(word);
      const ranked = all.filter(isSearched).map((path) => ({ path, rank: rankOf(path) }));
      this.#files.set(
        word,
        ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path),
      );
    }
  }

  /**
   * The best file that holds one of the words where `pattern` matches, outside comments. It is false if there is none,
   * and undefined if there are too many to tell.
   */
  find(words: string[], pattern: RegExp, isWanted: (path: string) => boolean = () => true): string | false | undefined {
    this.#load(words);
    const paths = words.flatMap((word) => this.#files.get(word) ?? []).filter(isWanted);
    const some = paths.slice(0, MOST_FILES_READ);
    const found = some.find((path, at) => {
      if (at === 1) this.#code.tree.prefetch(some);
      return pattern.test(this.#codeOf(path));
    });
    const isUnread = (path: string): boolean => this.#code.tree.read(path).kind === "opaque";
    if (found || paths.length > some.length || some.some(isUnread)) return found;
    const partial = words.filter((word) => !this.#complete.has(word));
    if (partial.length === 0) return false;
    this.#search(partial, Infinity);
    return this.find(words, pattern, isWanted);
  }

  #readAll(words: string[]): Map<string, string[]> {
    const { tree } = this.#code;
    const found = new Map(words.map((word): [string, string[]] => [word, []]));
    const paths = tree.paths().filter(isSearched);
    tree.prefetch(paths);
    for (const path of paths) {
      const file = tree.peek(path);
      const note = (word: string): void => {
        const holders = found.get(word);
        if (holders && holders.at(-1) !== path) holders.push(path);
      };
      for (const word of (file.kind === "file" && !file.text().includes("\0") && file.text().match(WORDS)) || []) {
        note(word);
        if (word.includes("-")) for (const part of [word.replace(/^-+/, ""), ...word.split("-")]) note(part);
      }
    }
    return found;
  }
}

export const wordSearchOf = (code: Codebase): WordSearch => new WordSearch(code);
