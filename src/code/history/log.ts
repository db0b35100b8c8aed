// Reads commits from git: their messages, and the files that they changed.
import { join } from "node:path";
import { readIfPresent } from "../../platform/durable.ts";
import type { Project } from "../../store/home/index.ts";
import { cannotRead, gitAsync } from "../git/git.ts";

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

const LAST_DATE_MS = Date.UTC(9999, 0);

/** The commits at which a shallow clone is cut off. Git shows each as if it had added every file. */
export const shallowEnds = ({ git: folders }: Project): string[] =>
  (folders && readIfPresent(join(folders.commonDir, "shallow"))?.toString().match(/\w+/g)) ?? [];

/** Every field ends in a NUL, which neither a message nor a path can hold. An empty field starts a commit. */
function parseLog(output: Buffer): LoggedCommit[] {
  const commits: LoggedCommit[] = [];
  let at = 0;
  // Each field is decoded by itself: a slice of one long string would keep all of it in memory.
  const next = (): string => {
    const start = at;
    at = output.indexOf(0, start) + 1 || output.length + 1;
    return output.toString("utf8", start, at - 1);
  };
  while (++at < output.length) {
    const [hash, seconds, author, message] = [next(), next(), next(), next()];
    const changes: FileChange[] = [];
    while (output[at]) changes.push(next().includes("R") ? { from: next(), path: next() } : { path: next() });
    // Git takes any number for a date.
    commits.push({ hash, date_ms: Math.min(Number(seconds) * 1000 || 0, LAST_DATE_MS), author, message, changes });
  }
  return commits;
}

export async function readCommits(top: string, hashes: string[]): Promise<LoggedCommit[]> {
  if (hashes.length === 0) return [];
  for (const detail of DETAILS) {
    const args = [...LOG_EACH, "-z", "--format=%x00%H%x00%at%x00%an <%ae>%x00%B", ...detail];
    const { output, isWhole } = await gitAsync(top, args, hashes.join("\n"));
    if (isWhole) return parseLog(output);
  }
  return cannotRead(top, "the history");
}
