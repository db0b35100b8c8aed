// The changes to the commit index's tables. The caller runs them in a transaction.
import { posix } from "node:path";
import type { Setting } from "../../code/history/values.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { IndexUpdate } from "../index/search-index.ts";
import { stemsOf } from "../index/stems.ts";
import { termsOf } from "../index/terms.ts";
import type { Batch, KeptCommit } from "./read-batch.ts";

const stemOf = (path: string): string => posix.parse(path).name;

function addToSearch(
  search: IndexUpdate,
  commit: Pick<KeptCommit, "doc" | "terms" | "paths" | "symbols">,
  settings: Setting[],
): void {
  const { doc, terms, paths, symbols } = commit;
  const labels = new Set(
    termsOf([...symbols, ...settings.flatMap(({ name, value }) => [name, value]), ...paths.map(stemOf)].join(" ")),
  );
  search.addTerms(doc, terms.title, terms.body, [...labels, ...terms.stems]);
}

export function addBatch(db: Database, { kept, reverts }: Batch): void {
  const search = new IndexUpdate(db);
  // FTS5 writes out what it has gathered whenever a row's number is lower than the last.
  for (const commit of kept.toReversed()) {
    const { doc, hash, date_ms, changed, subject, body, symbols } = commit;
    const row = [doc, hash, date_ms, changed, subject, symbols.join(" "), body ? `${subject}\n\n${body}` : subject];
    db.run("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...row, commit.author);
    for (const { path, name, value } of commit.settings)
      db.run("INSERT INTO settings VALUES (?, ?, ?, ?, NULL)", doc, path, name, value);
    addToSearch(search, commit, commit.settings);
  }
  search.finish();
  db.run(
    "INSERT INTO commit_files SELECT one.key, path.value FROM json_each(?) one, json_each(one.value) path",
    JSON.stringify(Object.fromEntries(kept.map(({ doc, paths }) => [doc, paths]))),
  );
  for (const { doc, hash, subject, target } of reverts)
    db.run("INSERT INTO reverts VALUES (?, ?, ?, ?)", doc, hash, subject, JSON.stringify(target));
}

/** Ties the commits of each file to its new name. All files move at once, since one may take another's name. */
export function moveFiles(db: Database, moves: ReadonlyMap<string, string>): void {
  const sql = "DELETE FROM commit_files WHERE path = ? RETURNING doc";
  const moved = [...moves].flatMap(([from, to]) =>
    db.all<{ doc: number }>(sql, from).map(({ doc }) => ({ doc, from, to })),
  );
  for (const { doc, to } of moved) db.run("INSERT OR IGNORE INTO commit_files VALUES (?, ?)", doc, to);
  if (moved.length === 0) return;
  db.run(
    "UPDATE settings SET path = move.value FROM json_each(?) move WHERE settings.path = move.key",
    JSON.stringify(Object.fromEntries(moves)),
  );

  const relabelled = new Set(moved.flatMap(({ doc, from, to }) => (stemOf(from) === stemOf(to) ? [] : doc)));
  const search = new IndexUpdate(db);
  for (const doc of relabelled) search.remove(doc);
  for (const doc of relabelled) {
    type Row = Record<"subject" | "message" | "symbols", string>;
    const { subject, message, symbols } = db.get<Row>("SELECT * FROM commits WHERE doc = ?", doc) as Row;
    const paths = db.all<{ path: string }>("SELECT path FROM commit_files WHERE doc = ?", doc).map(({ path }) => path);
    const terms = { title: termsOf(subject), body: termsOf(message.slice(subject.length)), stems: stemsOf(message) };
    addToSearch(search, { doc, terms, paths, symbols: [symbols] }, db.all("SELECT * FROM settings WHERE doc = ?", doc));
  }
  search.finish();
}

export const readRenames = (db: Database): Map<string, string> =>
  new Map(db.all<{ path: string; present: string }>("SELECT * FROM renames").map((row) => [row.path, row.present]));

export function saveRenames(db: Database, renames: Iterable<[path: string, present: string]>): void {
  for (const row of renames) db.run("REPLACE INTO renames VALUES (?, ?)", ...row);
}

/**
 * Notes which of `paths` the branch lacks. One that was renamed is moved instead: a side branch goes on changing a file
 * under its old name, and those commits may be dated after the rename.
 */
export function settlePaths(
  db: Database,
  paths: Iterable<string>,
  files: Set<string>,
  renames: Map<string, string>,
): void {
  const moves = new Map<string, string>();
  for (const path of paths) {
    if (files.has(path)) continue;
    const present = renames.get(path) ?? path;
    if (present !== path) moves.set(path, present);
    if (!files.has(present)) db.run("INSERT OR IGNORE INTO gone VALUES (?)", present);
  }
  moveFiles(db, moves);
}

export const indexedPaths = (db: Database): string[] =>
  db.all<{ path: string }>("SELECT DISTINCT path FROM commit_files").map(({ path }) => path);

/** Removes the commits up to and including `last`. */
export function dropOldest(db: Database, last: number): void {
  const search = new IndexUpdate(db);
  for (const { doc } of db.all<{ doc: number }>("SELECT doc FROM commits WHERE doc <= ?", last)) search.remove(doc);
  search.finish();
  for (const table of ["commits", "commit_files", "settings", "reverts"])
    db.run(`DELETE FROM ${table} WHERE doc <= ?`, last);
}
