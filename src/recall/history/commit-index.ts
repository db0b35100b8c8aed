// Reads the index of the commits that explain something. Hooks use it, so it starts no git and writes nothing.
import { existsSync } from "node:fs";
import { isCorruptDatabase, isReadOnlyFailure, systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import type { Settings } from "../../model/settings.ts";
import { Database } from "../../platform/sqlite/database.ts";
import { isCacheLinked, type StoreEngine } from "../../store/index.ts";
import type { Interval } from "../rank/period.ts";
import { type Build, buildOf, commitIndexFile, unread } from "./tables.ts";

const READ_WAIT_MS = 100;
const MOST_OUTGROWN = 2;
const ID_CHARS = 12;

/** What a commit is called in a search result and in injected text. */
export const commitId = (hash: string): string => hash.slice(0, ID_CHARS);

export interface CommitFile {
  /** Its present name, or its last. */
  path: string;
  exists: boolean;
}

export interface IndexedCommit {
  /** Its row in `search`. A newer commit has a higher one. */
  doc: number;
  hash: string;
  /** When its author wrote it. */
  date_ms: number;
  subject: string;
  /** The subject, a blank line and the body, redacted and without noise. Each paragraph is one line. */
  message: string;
  /** Terms, separated by spaces: of the subject, of the body, and of the symbols and the files' names. */
  title: string;
  body: string;
  labels: string;
  files: CommitFile[];
  /** How many files it changed. `files` lacks any whose name holds a secret. */
  changed: number;
  /** Empty for all but the newest `LIMITS.historyPatches`. */
  symbols: string[];
  /** The hash of the commit that reverted it, unless that was reverted too. */
  reverted_by: string | null;
  /** Such as "MAX_ATTEMPTS has since been changed to 3", if the branch no longer has a value that it set. */
  outgrown: string | null;
}

/** How far the index is. Merges are not counted. */
export interface CommitCounts {
  /** The commits that explain something, among those that have been read. */
  indexed: number;
  read: number;
  unread: number;
}

type Row = Omit<IndexedCommit, "files" | "symbols"> & { files: string; symbols: string };

/** A condition on `commit_files`: the file, or anything in the folder. */
const AT_PATH = "(path = :path OR (path > :path || '/' AND path < :path || '0'))";

export interface CommitFilter {
  /** A file or a folder. */
  path?: string | undefined;
  /** When they were written. */
  within?: Interval[] | undefined;
  /** As in a `Scope`. */
  between?: [fromMs: number, toMs: number] | undefined;
  author?: string | undefined;
}

/** Conditions on a row whose `rowid` is a `doc`, and their values. */
function narrowing({ path, within, between, author }: CommitFilter): [string, Record<string, string>] {
  // The plus keeps SQLite from running a search once for each of the commits that are let through.
  const atPath = path === undefined ? "" : `AND +rowid IN (SELECT doc FROM commit_files WHERE ${AT_PATH})`;
  const dates = within?.map(([from, until]) => `(date_ms >= ${from} AND date_ms < ${until})`).join(" OR ");
  const asked = [
    dates && `(${dates})`,
    between && `date_ms BETWEEN ${between.join(" AND ")}`,
    author && "instr(author, :author)",
  ].filter(Boolean);
  const narrowed = asked.length > 0 ? `AND +rowid IN (SELECT doc FROM commits WHERE ${asked.join(" AND ")})` : "";
  return [`${atPath} ${narrowed}`, { ...(path !== undefined && { path }), ...(author && { author }) }];
}

export class CommitIndex {
  /** It has the `search` and `terms` tables of the memories' index, so the same ranking works on it. */
  readonly db: Database;
  readonly build: Build;

  private constructor(db: Database, build: Build) {
    this.db = db;
    this.build = build;
  }

  /**
   * Undefined if the index is missing, locked, damaged or of another version. Also if it was built under other
   * settings, since it may then hold what the owner has since called a secret.
   */
  static read<Result>(root: string, settings: Settings, use: (index: CommitIndex) => Result): Result | undefined {
    const file = commitIndexFile(root);
    if (!existsSync(file) || isCacheLinked(root)) return undefined;
    let db: Database | undefined;
    try {
      db = Database.openReadOnly(file, READ_WAIT_MS);
      // All of `use` sees one state of the index.
      db.exec("BEGIN");
      const build = buildOf(db, settings);
      return build && use(new CommitIndex(db, build));
    } catch (error) {
      if (!systemCode(error).startsWith("SQLITE_") && !isReadOnlyFailure(error)) throw error;
      // Windows cannot remove an open file.
      db?.close();
      // A refresh with nothing to add would never meet the damage.
      if (isCorruptDatabase(error)) Database.removeIfAllowed(file);
      return undefined;
    } finally {
      db?.close();
    }
  }

  /** The commits that best match any of `terms`, by FTS5's BM25. */
  best(terms: string[], limit: number, filter: CommitFilter = {}): IndexedCommit[] {
    if (terms.length === 0) return [];
    const match = terms.map((term) => `"${term}"`).join(" OR ");
    const [narrowed, values] = narrowing(filter);
    const chosen = `SELECT rowid AS doc, bm25(search, 3) AS place FROM search WHERE search MATCH :match ${narrowed}
      ORDER BY place, doc DESC LIMIT ${limit}`;
    return this.#load(chosen, { ...values, match });
  }

  newest(limit: number, filter: CommitFilter): IndexedCommit[] {
    const [narrowed, values] = narrowing(filter);
    return this.#load(
      `SELECT doc, -doc AS place FROM commits WHERE true ${narrowed} ORDER BY doc DESC LIMIT ${limit}`,
      values,
    );
  }

  /** The newest commits that changed a file, by its present name, and how many indexed commits changed it. */
  changing(path: string, limit: number): { commits: IndexedCommit[]; total: number } {
    const total = this.db.get<{ total: number }>(
      "SELECT count(*) AS total FROM commit_files WHERE path = ?",
      path,
    )?.total;
    const chosen = `SELECT doc, -doc AS place FROM commit_files WHERE path = :path ORDER BY doc DESC LIMIT ${limit}`;
    return { commits: total ? this.#load(chosen, { path }) : [], total: total ?? 0 };
  }

  /** When the newest indexed commit was written; 0 if there is none. */
  latestMs(): number {
    return this.db.get<{ date_ms: number }>("SELECT date_ms FROM commits ORDER BY doc DESC LIMIT 1")?.date_ms ?? 0;
  }

  /** The commits whose hash starts so. */
  named(start: string): IndexedCommit[] {
    const chosen = "SELECT doc, -doc AS place FROM commits WHERE hash >= :start AND hash < :start || 'g' LIMIT 2";
    return this.#load(chosen, { start });
  }

  counts(): CommitCounts {
    const indexed = this.db.get<{ count: number }>("SELECT count(*) AS count FROM commits")?.count ?? 0;
    return {
      indexed,
      read: Math.min(this.build.read + this.build.added, LIMITS.historyCommits),
      unread: unread(this.build),
    };
  }

  /** `chosen` selects `doc`, and `place` to sort by. */
  #load(chosen: string, values: Record<string, string>): IndexedCommit[] {
    const sql = `WITH chosen AS MATERIALIZED (${chosen})
      SELECT doc, hash, date_ms, subject, message, c0 AS title, c1 AS body, c2 AS labels, changed, symbols,
        (SELECT json_group_array(json_array(path, path NOT IN gone)) FROM commit_files WHERE commit_files.doc = chosen.doc) AS files,
        (SELECT reverter FROM reverted WHERE reverted.doc = chosen.doc) AS reverted_by,
        (SELECT group_concat(note, '; ') FROM (
          SELECT DISTINCT name || ' has since been changed to ' || present AS note FROM settings
          WHERE settings.doc = chosen.doc AND present NOT NULL LIMIT ${MOST_OUTGROWN})) AS outgrown
      FROM chosen CROSS JOIN commits USING (doc) CROSS JOIN search_content ON id = doc ORDER BY place, doc DESC`;
    return this.db.all<Row>(sql, values).map((row) => ({
      ...row,
      files: (JSON.parse(row.files) as [string, number][]).map(([path, exists]) => ({ path, exists: exists === 1 })),
      symbols: row.symbols.split(" ").filter(Boolean),
    }));
  }
}

/** `CommitIndex.read`, for an open store. */
export const readCommitIndex = <Result>(
  { storePaths, settings }: StoreEngine,
  use: (index: CommitIndex) => Result,
): Result | undefined => CommitIndex.read(storePaths.root, settings, use);
