// The disk as one command sees it, and the list of the files that it would change. Nothing here writes.
import { lstatSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { globMatcher } from "../../../code/glob.ts";
import { unlessSystemError } from "../../../model/errors.ts";
import { LIMITS } from "../../../model/limits.ts";
import { userHomeOf } from "../../../platform/os/home.ts";
import { foldName, isInside, localPath } from "../../../platform/os/paths.ts";
import { realPath, workTreeOf } from "../../../store/home/index.ts";
import type { Budget } from "./budget.ts";
import { plain, type Stream, UNKNOWN, WILD } from "./text.ts";

const LONGEST_PATH = 1024;
/** A look at the disk takes about as long as this many steps in memory. */
const DISK_STEPS = 10;
/** What these folders hold belongs to a tool, so that a package's own changelog is not taken for the project's. */
const TOOL_FOLDER = /^(?:\.git|node_modules)$/;
const TOOL_FOLDER_MARK = /^(?:CACHEDIR\.TAG|pyvenv\.cfg)$/;

export interface Entry {
  path: string;
  isFolder: boolean;
}

/** A look at the disk that fails finds nothing: what Kedge cannot read, the command cannot either. */
export class Files {
  readonly top: string;
  readonly budget: Budget;
  /** Paths from the project's top. A `*` in one stands for a part that cannot be told. */
  readonly changed = new Set<string>();
  readonly #tops: string[];
  readonly #contents = new Map<string, Stream>();
  readonly #realFolders = new Map<string, string>();
  #listed = 0;

  /** `tops` are the project's work trees, the agent's own first. */
  constructor(tops: string[], budget: Budget) {
    this.top = tops[0] ?? "";
    this.#tops = tops;
    this.budget = budget;
  }

  /** The absolute path that a word names, unless not even its start is known. */
  locate(cwd: string | undefined, word: string | undefined): string | undefined {
    if (!word || word.startsWith(UNKNOWN) || word.length > LONGEST_PATH) return undefined;
    const typed = localPath(plain(word).replaceAll(UNKNOWN, "*"));
    if (/^~(?:\/|$)/.test(typed)) return join(userHomeOf(process.env), typed.slice(1));
    if (isAbsolute(typed)) return resolve(typed);
    return cwd && cwd.length <= LONGEST_PATH ? resolve(cwd, typed) : undefined;
  }

  /** The words that a word's wildcards stand for. As in bash, one that fits nothing stands for itself. */
  expand(cwd: string | undefined, word: string): string[] {
    if (!word.includes(WILD) || word.includes(UNKNOWN) || word.length > LONGEST_PATH) return [plain(word)];
    let found = [""];
    for (const name of word.split("/")) {
      const fits = name.includes(WILD) && globMatcher(foldName(plain(name)), { braces: false });
      found = found.flatMap((start) => {
        this.budget.spend(1);
        if (!fits) return `${start}${name}/`;
        const folder = this.locate(cwd, start || ".");
        if (plain(name) === "**" && !word.endsWith(name)) {
          return [start, ...this.below(folder).flatMap(({ path, isFolder }) => (isFolder ? `${start}${path}/` : []))];
        }
        const shown = this.list(folder).filter(({ path }) => name.startsWith(".") || !path.startsWith("."));
        return shown.flatMap(({ path }) => (fits(foldName(path)) ? `${start}${path}/` : []));
      });
    }
    const paths = found.map((path) => path.slice(0, -1)).filter((path) => this.#stat(this.locate(cwd, path)));
    return paths.length > 0 ? paths : [plain(word)];
  }

  exists(path: string | undefined): boolean {
    return this.#stat(path) !== undefined;
  }

  isFolder(path: string | undefined): boolean {
    return this.#stat(path)?.isDirectory() === true;
  }

  /** Past the limit, a folder holds one unknown file. An error would let through what the rest of the command shows. */
  list(folder: string | undefined): Entry[] {
    if (!folder) return [];
    if (this.#listed >= LIMITS.guardListedFiles) return [{ path: "*", isFolder: false }];
    const all = unlessSystemError(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    const entries = all.slice(0, LIMITS.guardListedFiles - this.#listed);
    this.#listed += all.length + 1;
    return entries.map((entry) => ({ path: entry.name, isFolder: entry.isDirectory() }));
  }

  /** What a folder holds, nearest first, by paths from it. Links are not followed. */
  below(folder: string | undefined): Entry[] {
    if (!folder || TOOL_FOLDER.test(basename(folder))) return [];
    const entries = this.list(folder);
    if (entries.some(({ path }) => TOOL_FOLDER_MARK.test(path))) return [];
    for (const { path, isFolder } of entries) {
      const inside = isFolder && !TOOL_FOLDER.test(basename(path)) ? this.list(join(folder, path)) : [];
      if (inside.some((entry) => TOOL_FOLDER_MARK.test(entry.path))) continue;
      for (const entry of inside) entries.push({ ...entry, path: `${path}/${entry.path}` });
    }
    return entries;
  }

  /** What the command itself has put in a file. */
  written(path: string | undefined): string | undefined {
    const content = path ? this.#contents.get(path) : undefined;
    return content && this.budget.nested(() => this.budget.counted(content()));
  }

  /** Reads a file as it stands at this point of the command, which may change it again before the stream is read. */
  reader(path: string | undefined): Stream {
    const content = path ? this.#contents.get(path) : undefined;
    if (content) return () => this.budget.nested(content);
    return () => {
      const stats = this.#stat(path);
      if (!path || !stats?.isFile() || stats.size > LIMITS.guardCommandChars) return UNKNOWN;
      return this.budget.counted(unlessSystemError(() => readFileSync(path, "utf8")) ?? UNKNOWN);
    };
  }

  /** A name under which a stream can be read, as `<(…)` gives. */
  pipe(stream: Stream): string {
    const path = resolve(`/dev/fd/${this.#contents.size + 10}`);
    this.#contents.set(path, stream);
    return path;
  }

  write(path: string | undefined, content?: Stream): void {
    if (!path) return;
    if (content) this.#contents.set(path, content);
    this.budget.spend(DISK_STEPS);
    this.#note(path);
    this.#note(unlessSystemError(() => realPath(path)) ?? path);
  }

  /** Takes a name away or gives it to another file, which leaves alone what a link of that name leads to. */
  replace(path: string | undefined): void {
    if (!path) return;
    const folder = dirname(path);
    this.budget.spend(this.#realFolders.has(folder) ? 1 : DISK_STEPS);
    const real = this.#realFolders.get(folder) ?? unlessSystemError(() => realPath(folder)) ?? folder;
    this.#realFolders.set(folder, real);
    this.#note(path);
    if (real !== folder) this.#note(join(real, basename(path)));
  }

  /** The files that go with a folder when it is removed, moved or copied, by paths from it. */
  filesIn(folder: string | undefined): string[] {
    if (!folder || !unlessSystemError(() => lstatSync(folder, { throwIfNoEntry: false }))?.isDirectory()) return [];
    return this.below(folder).flatMap(({ path, isFolder }) => (isFolder ? [] : path));
  }

  remove(path: string | undefined): void {
    if (!path) return;
    this.replace(path);
    // What holds the whole project may hold much else, which would use up the listing.
    const folder = isInside(path, this.top) ? this.top : path;
    // Removing a spare work tree changes none of the project's files.
    if (!this.isFolder(folder) || this.isOutside(folder) || this.#tops.indexOf(folder) > 0) return;
    for (const file of this.filesIn(folder)) this.replace(join(folder, file));
  }

  isOutside(path: string): boolean {
    return this.#within(unlessSystemError(() => realPath(path)) ?? path) === undefined;
  }

  #within(path: string): string | undefined {
    const top = workTreeOf(path, this.#tops);
    return top && relative(top, path).replaceAll(sep, "/");
  }

  #note(path: string): void {
    const within = this.#within(path);
    if (within) this.changed.add(within);
  }

  #stat(path: string | undefined) {
    this.budget.spend(DISK_STEPS);
    return path ? unlessSystemError(() => statSync(path, { throwIfNoEntry: false })) : undefined;
  }
}
