import { isSameValue, type Setting, valueIn } from "../../code/history/values.ts";
import { readAt } from "../../code/tree/commit-tree.ts";
import { textIn } from "../../code/tree/tree.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import type { Source } from "./read-batch.ts";

/** A larger file is data or generated. */
const FILE_BYTES = 256 * 1024;

/**
 * Notes the values that `tip` has in place of those that the commits up to `newest` set. The tip also tells of the
 * commits that are left out, whose patches are never read.
 */
export function markOutgrown(db: Database, { top, cleaner }: Source, tip: string, newest: number): void {
  type Row = Setting & { rowid: number; path: string; present: string | null };
  const rows = db.all<Row>("SELECT rowid, * FROM settings WHERE doc <= ?", newest);
  const names = rows.map(({ path }) => `${tip}:${path}`);
  const files = readAt(top, names, FILE_BYTES);
  for (const { rowid, path, name, value, present: before } of rows) {
    const now = valueIn(textIn(files.get(`${tip}:${path}`)) ?? "", name);
    const present = now && !isSameValue(now, value) && cleaner.allows(`${name} = ${now}`) ? now : null;
    if (present !== before) db.run("UPDATE settings SET present = ? WHERE rowid = ?", present, rowid);
  }
}
