// Reads commits from git: their messages, and the files that they changed.
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { readIfPresent } from "../../platform/durable.ts";
import type { Project } from "../../store/home/index.ts";
import { git, gitRefusal } from "../git/git.ts";

export interface FileChange {
  path: string;
  /** The file's name before, if the commit renamed it. */
  from?: string;
}

export interface LoggedCommit {
  hash: string;
  date_ms: number;
  /** The author's name and address. */
  author: string;
  message: string;
  changes: FileChange[];
}

/** Hashes are given on standard input, and the commits are printed in that order. */
export const LOG_EACH = ["log", "--no-walk=unsorted", "--stdin", "--no-notes", "--no-mailmap"];

/** A partial clone lacks the contents that tell an edited rename, and may lack the lists of files too. */
const DETAILS = [["--name-status", "-M", "-l1000"], ["--name-status", "-M100%"], []];

function unreadable(top: string): never {
  const remedy = "Check that `git log` works in this folder.";
  throw gitRefusal(top) ?? new KedgeError("IO_FAILED", "Git could not read the history.", remedy);
}

const linesOf = (text: string): string[] => text.split("\n").filter(Boolean);

/** The hashes in a range, newest first and without merges. */
export function listCommits(top: string, range: string, most: number, skip = 0): string[] {
  const args = ["rev-list", "--no-merges", `--max-count=${most}`, `--skip=${skip}`, range, "--"];
  return linesOf(git(top, args) ?? unreadable(top));
}

/** The commits that a merge brought in. None if it is not in this clone. */
export const mergedBy = (top: string, merge: string, mainline: string, most: number): string[] =>
  linesOf(git(top, ["rev-list", "--no-merges", `--max-count=${most}`, `${mainline}..${merge}`, "--"]) ?? "");

/** The commits at which a shallow clone is cut off. Git shows each as if it had added every file. */
export const shallowEnds = ({ git: folders }: Project): string[] =>
  linesOf((folders && readIfPresent(join(folders.commonDir, "shallow"))?.toString()) ?? "");

/** Every field ends in a NUL, which neither a message nor a path can hold. An empty field starts a commit. */
function parseLog(output: string): LoggedCommit[] {
  const fields = output.split("\0");
  const commits: LoggedCommit[] = [];
  let at = 0;
  const next = (): string => fields[at++] ?? "";
  while (++at < fields.length) {
    const [hash, seconds, author, message] = [next(), next(), next(), next()];
    const changes: FileChange[] = [];
    while (fields[at]) changes.push(next().includes("R") ? { from: next(), path: next() } : { path: next() });
    if (hash) commits.push({ hash, date_ms: Number(seconds) * 1000, author, message, changes });
  }
  return commits;
}

export function readCommits(top: string, hashes: string[]): LoggedCommit[] {
  if (hashes.length === 0) return [];
  for (const detail of DETAILS) {
    const output = git(
      top,
      [...LOG_EACH, "-z", "--format=%x00%H%x00%at%x00%an <%ae>%x00%B", ...detail],
      hashes.join("\n"),
    );
    if (output !== undefined) return parseLog(output);
  }
  return unreadable(top);
}
