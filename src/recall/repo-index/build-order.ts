// The order in which the code map's directories are built: those that are needed first.
import { posix } from "node:path";
import { latestAnchoredPaths } from "../../code/anchor-index.ts";
import type { Directory } from "../../code/map/units.ts";
import { pathWithin } from "../../code/tree/work-tree.ts";
import type { Database } from "../../platform/sqlite/database.ts";

const LATEST = { sessions: 20, files: 200 };

/** Where sessions have worked lately. */
export interface WorkedIn {
  /** The directories of the files that they edited, saved memories about, or were given memories for. */
  near: Set<string>;
  /** The directories that they ran in, apart from the top. */
  under: string[];
}

export function workedIn(catalog: Database, state: Database): WorkedIn {
  const sessions = state.all<{ top: string; cwd: string }>(
    `SELECT top, cwd FROM sessions ORDER BY seen_ms DESC LIMIT ${LATEST.sessions}`,
  );
  const read = state.all<{ path: string }>(`SELECT path FROM injections ORDER BY rowid DESC LIMIT ${LATEST.files}`);
  const files = [...read.map(({ path }) => path), ...latestAnchoredPaths(catalog, LATEST.files)];
  return {
    near: new Set(files.map((path) => posix.dirname(path))),
    under: sessions.flatMap(({ top, cwd }) => pathWithin(top, cwd) || []),
  };
}

export const isUnder = (dir: string, folder: string): boolean => folder === "." || `${dir}/`.startsWith(`${folder}/`);

/** Among equals the order stays, which has shallow directories first. */
export function inOrderOfNeed(directories: Directory[], asked: string, worked?: WorkedIn): Directory[] {
  const rankOf = ({ dir }: Directory): number => {
    const work = dir === asked || worked?.near.has(dir) ? 0 : worked?.under.some((one) => isUnder(dir, one)) ? 1 : 2;
    return isUnder(dir, asked) ? work : 3 + work;
  };
  return directories.toSorted((a, b) => rankOf(a) - rankOf(b));
}
