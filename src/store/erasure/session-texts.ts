// The words of sessions that wait in the state database, as strings inside columns of JSON, and those
// in the log of injections.
import type { Database } from "../../platform/sqlite/database.ts";

const COLUMNS = { pending: "finding", journal: "event", sessions: "progress" };

/** Reads each string, and saves only a row in which `rewrite` has changed one. */
export function rewriteSessionTexts(db: Database, rewrite: (text: string) => string): void {
  for (const [table, column] of Object.entries(COLUMNS)) {
    const sql = `SELECT rowid AS row, ${column} AS json FROM ${table} WHERE json_valid(${column})`;
    for (const { row, json } of db.all<{ row: number; json: string }>(sql)) {
      const value: unknown = JSON.parse(json);
      const clean = JSON.stringify(value, (_, part) => (typeof part === "string" ? rewrite(part) : part));
      if (clean !== JSON.stringify(value)) db.run(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, clean, row);
    }
  }
  for (const column of ["line", "words"]) {
    for (const { text } of db.all<{ text: string }>(`SELECT DISTINCT ${column} AS text FROM injections`)) {
      // The matching words were never side by side, so together they must not pass for a name and its secret.
      const parts = column === "words" ? text.split(" ") : [text];
      const clean = parts.map((part) => part && rewrite(part)).join(" ");
      if (clean !== text) db.run(`UPDATE injections SET ${column} = ? WHERE ${column} = ?`, clean, text);
    }
  }
}

export function sessionTexts(db: Database): string[] {
  const texts = new Set<string>();
  rewriteSessionTexts(db, (text) => {
    texts.add(text);
    return text;
  });
  return [...texts];
}
