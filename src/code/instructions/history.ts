// Says when a line of an instruction file was written, from the file's earlier versions in git.
import { groupBy } from "../../model/group-by.ts";
import { lazy } from "../../model/lazy.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoize } from "../../model/memoize.ts";
import { gitUpTo, isShallow } from "../git/git.ts";
import { readBlobs } from "../git/objects.ts";
import type { InstructionFile } from "./files.ts";
import { type Place, placeOf, USUAL_PLACES } from "./paths.ts";

type Note = Pick<InstructionFile, "path" | "isGeneric">;

const LOG_BYTES = 4_000_000;

interface Version {
  commit: string;
  /** It has no parent, as the oldest commit of a shallow clone seems to have none. */
  isRoot: boolean;
  path: string;
  place: Place | undefined;
  /** Undefined if this clone lacks it. */
  text: string | undefined;
}

/** Newest first. */
function readVersions(top: string, args: string[], isWanted: (path: string) => boolean): Version[] {
  const log = gitUpTo(top, ["log", "--format=%x01%H %P", "--raw", "--no-abbrev", "-z", "-m", ...args], LOG_BYTES);
  const changes = log.split("\x01").flatMap((entry) => {
    const [commit = "", parent] = (entry.split("\0", 1)[0] ?? "").split(" ");
    // A rename or a copy gives two paths, the new one last.
    const files = [...entry.matchAll(/:\d+ 100\d+ \w+ (\w+) (?:[RC]\d+\0[^\0]+|\w)\0([^\0]+)/g)];
    return files.flatMap(([, blob = "", path = ""]) => (isWanted(path) ? { commit, isRoot: !parent, path, blob } : []));
  });
  const blobs = readBlobs(
    top,
    changes.map(({ blob }) => blob),
    LIMITS.codeFileBytes,
  );
  return changes.map(({ blob, ...change }) => ({
    ...change,
    place: placeOf(change.path),
    text: blobs.get(blob)?.toString(),
  }));
}

/**
 * Text moves between the instruction files of a folder, as from CLAUDE.md to AGENTS.md or into rules, so they are read
 * together. Blame would stop at such a move, and at any rewording. Git is started only when something is asked.
 */
export class FileHistory {
  /** The files for which an answer may lie in history that this clone lacks. */
  readonly incomplete = new Set<string>();
  readonly #top: string;
  readonly #head: string;
  readonly #paths: string[];

  constructor(top: string, head: string, files: Note[]) {
    this.#top = top;
    this.#head = head;
    // Each path slows git down, so a nested file has only its likeliest forerunners.
    const paths = files.flatMap(({ path }) => {
      const folder = placeOf(path)?.folder;
      return folder ? [path, `${folder}/AGENTS.md`, `${folder}/CLAUDE.md`] : [];
    });
    this.#paths = [...new Set([...USUAL_PLACES, ...paths])];
  }

  readonly isShallow = lazy(() => isShallow(this.#top));

  /** Every path at which the file's text may have stood. */
  pathsOf(file: Note): string[] {
    return [...new Set(this.#versionsOf(file).map(({ path }) => path))];
  }

  /** The commits in which the line was written, and in which the file first had these words of it. Newest first. */
  writtenAt(file: Note, line: string, words: string): string[] {
    const versions = this.#versionsOf(file);
    const has = (part: string) => (version: Version) => version.text?.includes(part);
    // The same words in a rule or a skill may be no more than an example.
    const related = versions.filter(({ path, place }) => path === file.path || !(file.isGeneric || place?.isGeneric));
    const found = [versions.findLast(has(line.trim())), related.findLast(has(words))];
    const isCutOff = found.some((version) => version?.isRoot) && this.isShallow();
    if (isCutOff || related.some(({ text }) => text === undefined)) this.incomplete.add(file.path);
    // A line that no version has is not committed yet.
    return [...new Set([found[0]?.commit ?? this.#head, ...found.flatMap((version) => version?.commit ?? [])])];
  }

  #versionsOf({ path }: Note): Version[] {
    const folder = placeOf(path)?.folder;
    return folder === undefined ? this.#follow(path) : (this.#byFolder().get(folder) ?? []);
  }

  readonly #follow = memoize((path: string) =>
    readVersions(this.#top, ["--follow", this.#head, "--", path], () => true),
  );

  readonly #byFolder = lazy(() => {
    const args = ["--no-renames", this.#head, "--", ...this.#paths];
    const versions = readVersions(this.#top, args, (one) => !!placeOf(one));
    return groupBy(versions, ({ place }) => place?.folder);
  });
}
