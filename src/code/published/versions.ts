// Every version that the published files have had, which says when their words were written.
import { createHash } from "node:crypto";
import { groupBy } from "../../model/group-by.ts";
import { LIMITS } from "../../model/limits.ts";
import { PUBLISHED_FOLDER } from "../../model/published.ts";
import { decodeLines } from "../../platform/text.ts";
import { cannotRead, git } from "../git/git.ts";
import { readBlobs } from "../git/objects.ts";
import { isMemoryPath } from "./folder.ts";
import { idIn, rankAsKeeper } from "./format.ts";
import { renameFinder } from "./renames.ts";

/** What one commit did to one file. */
export interface FileChange {
  commit: string;
  at_ms: number;
  /** As `Name <address>`. */
  author: string;
  /** The ref by which the commit was reached. */
  source: string;
  /** It has no parent, as the oldest commit of a shallow clone seems to have none. */
  isRoot: boolean;
  path: string;
  status: string;
  blob: string;
}

export interface Version extends FileChange {
  id: string;
  /** Empty if it cannot be read. */
  text: string;
}

/** Newest first. `args` choose the commits. */
export function logOfFolder(top: string, args: string[]): FileChange[] {
  const options = [
    "--format=%x00%x01%H %ct %S %P%x02%an <%ae>",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--date-order",
    "-z",
  ];
  const log = git(top, ["log", ...options, ...args, "--", PUBLISHED_FOLDER]) ?? cannotRead(top, `${PUBLISHED_FOLDER}/`);
  return log.split("\0\x01").flatMap((entry) => {
    const [header = "", author = ""] = (entry.split("\0", 1)[0] ?? "").split("\x02");
    const [commit = "", seconds, source = "", parent] = header.split(" ");
    const details = { commit, at_ms: Number(seconds) * 1000, author, source, isRoot: !parent };
    return [...entry.matchAll(/:\d+ \d+ \w+ (\w+) (\w)\0([^\0]+)/g)].flatMap(([, blob = "", status = "", path = ""]) =>
      isMemoryPath(path) ? { ...details, path, status, blob } : [],
    );
  });
}

const blobIdOf = (bytes: Buffer): string =>
  createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");

export class Versions {
  /** Newest first. */
  readonly all: Version[];
  readonly #by: Record<"path" | "id" | "blob", Map<string, Version[]>>;
  readonly #places: Map<Version, number>;
  /** The commits that deleted each file. */
  readonly #deletions: Map<string, FileChange[]>;
  /** For each commit that deleted files, which of them a file that it added was. */
  readonly #renames = new Map<string, (added: Version) => Version | undefined>();
  /** How many commits are newer than each. */
  readonly #ages: Map<string, number>;

  /** `range` is a commit, for all of its history, or `A..B`. Git is not asked for contents that are `inHand`. */
  constructor(top: string, range: string, inHand: Buffer[] = []) {
    const log = logOfFolder(top, ["-m", range]);
    const [changes, deleted] = [log.filter(({ status }) => status !== "D"), log.filter(({ status }) => status === "D")];
    this.#deletions = groupBy(deleted, ({ path }) => path);
    this.#ages = new Map([...new Set(log.map(({ commit }) => commit))].map((commit, age) => [commit, age]));
    // A merge repeats what its branches wrote, so of each content the first commit counts.
    const firsts = new Map(changes.map((change) => [`${change.blob} ${change.path}`, change]));
    const written = changes.filter((change) => firsts.get(`${change.blob} ${change.path}`) === change);
    const known = new Map(inHand.map((bytes) => [blobIdOf(bytes), bytes]));
    const wanted = written.flatMap(({ blob }) => (known.has(blob) ? [] : blob));
    const blobs = new Map([...known, ...readBlobs(top, wanted, LIMITS.publishedFileBytes)]);
    this.all = written.map((change) => {
      const text = decodeLines(blobs.get(change.blob) ?? Buffer.alloc(0)) ?? "";
      return { ...change, text, id: idIn(change.path, text) };
    });
    this.#places = new Map(this.all.map((version, at) => [version, at]));
    const by = (field: "path" | "id" | "blob") => groupBy(this.all, (version) => version[field]);
    this.#by = { path: by("path"), id: by("id"), blob: by("blob") };
    for (const [commit, gone] of groupBy(deleted, (change) => change.commit))
      this.#renames.set(commit, renameFinder(gone.flatMap(({ path }) => this.#at(path)[0] ?? [])));
  }

  /** A file's versions, newest first. One that was renamed is known by its id, or by its content. */
  of(path: string, id: string): Version[] {
    const found = new Set([...this.#at(path), ...(this.#by.id.get(id) ?? [])]);
    for (const version of found) {
      if (version.status !== "A") continue;
      const before = this.#renames.get(version.commit)?.(version) ?? this.#by.blob.get(version.blob)?.at(-1);
      for (const earlier of before ? this.#at(before.path) : []) found.add(earlier);
    }
    const place = (version: Version): number => this.#places.get(version) ?? 0;
    return [...found].sort((a, b) => place(a) - place(b));
  }

  /** Whether another file had this id when this one took it. A copy must not inherit what was decided of the original. */
  isCopy(path: string, id: string): boolean {
    const firsts = new Map(this.#by.id.get(id)?.map((version) => [version.path, this.#ageOf(version)]));
    const age = firsts.get(path) ?? -1;
    return [...firsts].some(([other, otherAge]) => {
      const wasFirst = otherAge > age || (otherAge === age && rankAsKeeper(id, other, path) < 0);
      const lastThen = this.#at(other).find((version) => this.#ageOf(version) >= age);
      const wasGone = this.#deletions.get(other)?.some((deletion) => this.#ageOf(deletion) >= age);
      return wasFirst && !wasGone && lastThen?.id === id;
    });
  }

  #at(path: string): Version[] {
    return this.#by.path.get(path) ?? [];
  }

  #ageOf({ commit }: FileChange): number {
    return this.#ages.get(commit) ?? 0;
  }
}

/** The ids of the files that have stood on the branch itself, and not only on one that was merged into it. */
export function idsOnBranch(top: string, commit: string, { all }: Versions): Set<string> {
  const stood = new Set(logOfFolder(top, ["-m", "--first-parent", commit]).map(({ blob, path }) => `${blob} ${path}`));
  return new Set(all.flatMap(({ blob, path, id }) => (stood.has(`${blob} ${path}`) ? id : [])));
}
