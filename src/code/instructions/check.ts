// Finds the lines of instruction files that the code has outgrown.
import type { Problem } from "../../model/errors.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Stated } from "../claims/claim.ts";
import { Codebase } from "../claims/codebase.ts";
import { isIgnoredLine } from "../claims/ignore-mark.ts";
import { type Outgrown, PastClaims, type WrittenAt } from "../claims/outgrown.ts";
import { placeOf } from "../claims/path.ts";
import { isExample } from "../claims/tense.ts";
import type { Range, Text } from "../claims/text.ts";
import type { Redact } from "../fresh/evidence.ts";
import { git } from "../git/git.ts";
import { CommitTree } from "../tree/commit-tree.ts";
import { folderOf, type ListedTree, textIn } from "../tree/tree.ts";
import { type Block, blocksOf } from "./blocks.ts";
import type { InstructionFile } from "./files.ts";
import { FileHistory } from "./history.ts";

export interface FalseLine {
  file: InstructionFile;
  /** Counts from 1. */
  line: number;
  text: string;
  /** The false words in it. */
  words: string;
  corrected: string | undefined;
  outgrown: Outgrown;
}

type Located = Block & { file: InstructionFile; lines: string[] };

/** The line on which a claim starts, and the claim's words on it. `column` is -1 if the parser has changed the line. */
function placeIn({ source, line, lines }: Located, { start, end }: Range) {
  const before = source.slice(0, start).split("\n");
  const index = line + before.length - 1;
  const [text, lead] = [lines[index] ?? "", before.at(-1)?.trimStart() ?? ""];
  const [words = ""] = source.slice(start, end).split("\n");
  const at = text.indexOf(lead + words);
  return { index, text, words, column: at < 0 ? at : at + lead.length };
}

/** The line with each of these claims corrected, as a link's label and its target both must be. */
function correct(block: Located, claims: Outgrown[]): string | undefined {
  let line: string | undefined;
  for (const claim of claims.toSorted((a, b) => b.start - a.start)) {
    const { text, words, column } = placeIn(block, claim);
    if (!claim.correction || column < 0 || words.length < claim.end - claim.start) continue;
    line = text.slice(0, column) + claim.correction + (line ?? text).slice(column + words.length);
  }
  return line;
}

const overlap = (a: Range, b: Range): boolean => a.start < b.end && b.start < a.end;

/** One for each cause on a line. Of two claims on the same words, the first counts. */
function falseLinesIn(block: Located, claims: Outgrown[]): FalseLine[] {
  const distinct = claims.filter((claim, at) => !claims.slice(0, at).some((earlier) => overlap(earlier, claim)));
  const causes = groupBy(distinct, (claim) => `${placeIn(block, claim).index} ${claim.reason}`);
  return [...causes.values()]
    .map((same) => {
      const outgrown = same[0] as Outgrown;
      const { index, text, words } = placeIn(block, outgrown);
      return { file: block.file, line: index + 1, text, words, corrected: correct(block, same), outgrown };
    })
    .sort((a, b) => a.line - b.line);
}

/** One check of some instruction files against a work tree or a commit. */
export class InstructionCheck {
  readonly past: PastClaims;
  readonly #tree: ListedTree;
  readonly #files: InstructionFile[];
  #history: FileHistory | undefined;
  #lacksHistory = false;

  constructor(tree: ListedTree, files: InstructionFile[], redact: Redact) {
    this.past = new PastClaims(new Codebase(tree), redact);
    this.#tree = tree;
    this.#files = files;
  }

  /** With `base`, only the lines that were true in that commit, or that it lacks. */
  async falseLines(base?: string, deadline?: number): Promise<FalseLine[]> {
    const blocks = new Map<Text, Located>();
    for (const file of this.#files) {
      const lines = file.text.split("\n");
      for (const block of await blocksOf(file, this.#tree)) blocks.set(block.text, { ...block, file, lines });
    }
    const isOld = base === undefined ? () => false : this.#linesAt(base);
    const writtenAt: WrittenAt = (text, range) => {
      const block = blocks.get(text) as Located;
      const place = placeIn(block, range);
      if (isIgnoredLine(place.text)) return [];
      // A line that was changed from one package manager to another still names the same script.
      const words = range.readings[0]?.kind === "script" ? place.words.replace(/^\S+(?= .* )/, "") : place.words;
      const written = isOld(block.file, place.text)
        ? []
        : [...this.#writtenAt(block.file, place.text, words), ...this.#lastWith(block, range)];
      return base === undefined ? written : [...new Set([base, ...written])];
    };
    const found = await this.past.outgrown([...blocks.keys()], writtenAt, deadline);
    return [...blocks.values()]
      .flatMap((block, at) => falseLinesIn(block, found[at] ?? []))
      .filter(
        ({ file, text, outgrown }) =>
          !isIgnoredLine(text) && (outgrown.heldAt || !(file.isGeneric || isOld(file, text))),
      );
  }

  /** What `falseLines` could not tell for want of history. */
  get unchecked(): Problem[] {
    if (this.#lacksHistory) {
      const message = "There is no git history here, so a line that was once true cannot be told from an example.";
      return [{ message, remedy: "Run this in a clone of the repository, or commit the files first." }];
    }
    const paths = [...(this.#history?.incomplete ?? [])];
    if (paths.length === 0) return [];
    const files = paths.length > 3 ? `${paths.length} files` : paths.join(", ");
    const [cause, remedy] = this.#history?.isShallow()
      ? ["is shallow", "Run `git fetch --unshallow`, or check it out with `fetch-depth: 0`."]
      : ["lacks old versions of files", "Check a clone that was made without `--filter`."];
    return [{ message: `This clone ${cause}, so older lines of ${files} may be false too.`, remedy }];
  }

  #openHistory(): FileHistory | undefined {
    const { top, commit } = this.#tree;
    this.#history ??= commit === undefined ? undefined : new FileHistory(top, commit, this.#files);
    this.#lacksHistory = !this.#history;
    return this.#history;
  }

  #writtenAt(file: InstructionFile, line: string, words: string): string[] {
    return this.#openHistory()?.writtenAt(file, line, words) ?? [];
  }

  /**
   * The commit that last had a path. A line may be written from an outdated page after the path has gone, and a path that
   * this repository once had is no example. Each look walks the history, so it is made only where the path's folder is here.
   */
  #lastWith({ file, text }: Located, { readings: [claim], start }: Stated): string[] {
    const { top, commit } = this.#tree;
    const path = claim?.kind === "path" && /\w\/./.test(claim.name) && !file.isGeneric && placeOf(claim, top);
    if (!commit || !path || isExample(text.prose, start)) return [];
    if (this.#tree.read(folderOf(path)).kind !== "folder") return [];
    return git(top, ["log", "-1", "--format=%P", commit, "--", path])?.match(/\w+/)?.slice(0, 1) ?? [];
  }

  /** A test of whether a file had a line in this commit, under its present name or an earlier one. */
  #linesAt(commit: string): (file: InstructionFile, line: string) => boolean {
    const tree = new CommitTree(this.#tree.top, commit);
    const has = (path: string, line: string): boolean => !!textIn(tree.read(path))?.includes(line.trim());
    return (file, line) =>
      has(file.path, line) ||
      !!this.#openHistory()
        ?.pathsOf(file)
        .some((path) => has(path, line));
  }
}
