// Anchors an old text to the files and symbols that it names but that have since been removed.
import { basename, dirname } from "node:path/posix";
import { speaksOfAbsence } from "../../model/absence.ts";
import type { Anchor } from "../../model/schemas/memory.ts";
import { splitSentences } from "../../model/sentences.ts";
import { git, gitUpTo } from "../git/git.ts";
import { languageOf } from "../languages/languages.ts";
import { nameOf, Source } from "../source.ts";
import { fileAt } from "../tree/commit-tree.ts";
import type { ListedWorkTree } from "../tree/listed-work-tree.ts";
import { type CodeFile, codeFile } from "../tree/tree.ts";
import { MOST_FOUND, READ_CHARS } from "./anchorer.ts";
import { fileAnchor } from "./build.ts";
import { declaredNames } from "./declared-names.ts";
import { PathFinder } from "./path-finder.ts";

/** Limits on the history that is read. It is read newest first, so only the oldest is lost. */
const HISTORY_BYTES = 32 * 1024 * 1024;
const PATCHED_COMMITS = 1000;

const LOG = ["-c", "core.quotePath=false", "log", "--no-renames", "--no-merges", "--no-show-signature", "--no-color"];

/** Each path that was deleted, with the last commit that held it. */
export function deletedFiles({ top }: ListedWorkTree): Map<string, string> {
  const deleted = new Map<string, string>();
  const listing = gitUpTo(top, [...LOG, "--diff-filter=D", "--name-only", "--format=/%P"], HISTORY_BYTES);
  let parent = "";
  for (const line of listing.split("\n")) {
    if (line.startsWith("/")) parent = line.slice(1);
    else if (line && !deleted.has(line)) deleted.set(line, parent);
  }
  return deleted;
}

/** Each name whose declaration a recent commit removed and that no source file has now, with its last file. */
export function removedNames(tree: ListedWorkTree): Map<string, string> {
  const names = new Map<string, string>();
  const patch = ["-p", "-U0", "--no-prefix", "--no-ext-diff", "--no-textconv", "--diff-filter=DM", "--format="];
  const patches = gitUpTo(tree.top, [...LOG, ...patch, `-${PATCHED_COMMITS}`], HISTORY_BYTES);
  for (const diff of patches.split(/^diff --git /m)) {
    const path = /^--- ([^\t\n]+)/m.exec(diff)?.[1];
    if (!path || !languageOf(path)) continue;
    const removed = diff.match(/(?<=^-)(?!-- ).*/gm)?.join("\n") ?? "";
    for (const name of declaredNames(codeFile(Buffer.from(removed)))) if (!names.has(name)) names.set(name, path);
  }
  for (const path of names.size > 0 ? tree.paths() : []) {
    const file = languageOf(path) && tree.peek(path);
    if (file?.kind === "file") for (const [word] of file.text().matchAll(/[\w$]+/g)) names.delete(word);
  }
  return names;
}

/** Stands for the hash of a file that was never seen as the memory knew it. */
const UNSEEN = "unseen";

const PATH = /(?<![\w./@~:-])(?:\.\/)?(\w[\w./-]{0,200}\.[A-Za-z]\w*)(?![\w/-])/g;
/** A name that cannot be a plain word: it is in camelCase, or has an underscore or parentheses. */
const NAME = /(?<![\w$/-])(?:(?<!\.)(?=\w{0,80}(?:[a-z\d][A-Z]|[A-Za-z\d]_\w))\w+(?![\w/-]|\.\w)|\w+(?=\(\)))/g;
/** What follows a name to say which file defines it. "TypeScript in src/a.ts" does not count. */
const IS_IN =
  /^(?:(?:\(\)`?|`|:? (?=function|method|class))(?: (?:function|method|class|is))*(?: lives| defined)?|:?(?: is)? (?:lives|defined)) in `?(?:\.\/)?([\w./-]{1,200}\w)/i;

const SOURCE_FOLDER = /^(src|lib|apps?|tests?|pkg|cmd|internal|packages|scripts)\//;

const prosePartsOf = (text: string): string[] =>
  text
    .slice(0, READ_CHARS)
    .split(/^[ \t]*(?:```|~~~).*$/m)
    .filter((_, index) => index % 2 === 0)
    .flatMap((prose) => splitSentences(prose));

/** The matches in a sentence that speak of code as if it were there. */
const presentIn = (sentence: string, pattern: RegExp): RegExpExecArray[] =>
  [...sentence.matchAll(pattern)].filter(({ index }) => !speaksOfAbsence(sentence, index));

function cached<Value>(values: Map<string, Value>, key: string, find: () => Value): Value {
  if (!values.has(key)) values.set(key, find());
  return values.get(key) as Value;
}

/** Anchors to code that a text names and the work tree lacks, which make its memory stale. It errs on the side of no. */
export class DepartedCode {
  readonly #tree: ListedWorkTree;
  readonly #paths: PathFinder;
  readonly #anchors = new Map<string, Anchor | undefined>();
  readonly #ignoredFolders = new Map<string, boolean>();
  #deleted: { commits: Map<string, string>; byName: Map<string, string> } | undefined;
  #removed: Map<string, string> | undefined;

  constructor(tree: ListedWorkTree) {
    this.#tree = tree;
    this.#paths = new PathFinder(tree);
  }

  /** `found` are the text's anchors in the code that is here. */
  namedIn(text: string, found: Anchor[]): Anchor[] {
    const anchors = new Map<string, Anchor>();
    const isAnchored = (name: string): boolean => found.some(({ symbol }) => symbol && nameOf(symbol) === name);
    for (const sentence of prosePartsOf(text)) {
      for (const [, path = ""] of presentIn(sentence, PATH)) {
        const anchor = cached(this.#anchors, path, () => this.#goneFile(path));
        if (anchor) anchors.set(anchor.path, anchor);
      }
      for (const { 0: name, index } of presentIn(sentence, NAME)) {
        const path = isAnchored(name) ? undefined : this.#formerFileOf(name, sentence.slice(index + name.length));
        if (path) anchors.set(`#${name}`, { ...this.#unseen(path), symbol: name });
      }
    }
    return [...anchors.values()].slice(0, MOST_FOUND);
  }

  /** Anchors to these files as alternatives: the memory is as fresh as the freshest of them. */
  anyOf(paths: string[]): Anchor[] {
    return paths.slice(0, MOST_FOUND).flatMap((path) => {
      const anchor = cached(this.#anchors, `\0${path}`, () => {
        const state = this.#tree.read(path);
        if (state.kind === "file") return { ...this.#unseen(path), ...this.#asFile(path, state) };
        if (state.kind !== "absent") return undefined;
        return this.#lastVersion(path) ?? (this.#isIgnored(path) ? undefined : this.#unseen(path));
      });
      return anchor ? { ...anchor, group: 0 } : [];
    });
  }

  #goneFile(path: string): Anchor | undefined {
    if (path.includes("..") || this.#paths.find(path).length > 0) return undefined;
    if (this.#tree.read(path).kind !== "absent") return undefined;
    const former = this.#lastVersion(this.#history().byName.get(path) ?? path);
    if (former || !path.includes("/") || !languageOf(path)) return former;
    // A path such as `lodash/fp.js` belongs to another project.
    const isOurs = SOURCE_FOLDER.test(path) || this.#tree.read(path.slice(0, path.indexOf("/"))).kind === "folder";
    return isOurs && !this.#isIgnored(path) ? this.#unseen(path) : undefined;
  }

  /** An anchor to a deleted file's last text, by which a check can follow a file that was only renamed. */
  #lastVersion(path: string): Anchor | undefined {
    const commit = this.#history().commits.get(path);
    if (!commit) return undefined;
    const file = fileAt(this.#tree.top, commit, path);
    return file ? { ...this.#asFile(path, file), auto: true, commit } : this.#unseen(path);
  }

  #formerFileOf(name: string, after: string): string | undefined {
    const path = IS_IN.exec(after)?.[1];
    const file = path && languageOf(path) && !path.includes("..") ? this.#tree.read(path) : undefined;
    if (file?.kind === "file") return file.text().includes(name) ? undefined : path;
    this.#removed ??= this.#tree.hasGit ? removedNames(this.#tree) : new Map();
    return this.#removed.get(name);
  }

  #history(): { commits: Map<string, string>; byName: Map<string, string> } {
    if (this.#deleted) return this.#deleted;
    const commits = this.#tree.hasGit ? deletedFiles(this.#tree) : new Map<string, string>();
    const sources = [...commits.keys()].filter((path) => languageOf(path)).reverse();
    this.#deleted = { commits, byName: new Map(sources.map((path) => [basename(path), path])) };
    return this.#deleted;
  }

  /** Build output comes and goes, and says nothing of a memory. */
  #isIgnored(path: string): boolean {
    const asked = path.includes("/") ? `${dirname(path)}/` : path;
    const isIgnored = (): boolean =>
      git(this.#tree.top, ["--no-literal-pathspecs", "check-ignore", "--", asked]) !== undefined;
    return this.#tree.hasGit && cached(this.#ignoredFolders, asked, isIgnored);
  }

  #asFile(path: string, file: CodeFile): Anchor {
    return fileAnchor({ source: new Source(path, file.text()), hash: file.hash }, []);
  }

  #unseen(path: string): Anchor {
    return { path, auto: true, hash: UNSEEN, commit: this.#tree.commit };
  }
}
