import type { Database } from "../db/sqlite.ts";
import type { Remains } from "./remains.ts";

/** Takes purged text out of the log of injections. A row stays, so that the page can say that something was purged. */
export function eraseInjectedLines(db: Database, purged: Remains[]): void {
  for (const { entry } of purged) {
    db.run("UPDATE injections SET line = '', text_hash = '', path = '', in_context = 0 WHERE memory_id = ?", entry.id);
  }
  // One memory's line can quote another, as where work left off does.
  for (const { line } of db.all<{ line: string }>("SELECT DISTINCT line FROM injections WHERE line <> ''")) {
    const isQuoted = ({ entry, passages }: Remains): boolean =>
      line.includes(entry.id) || passages.blank(line) !== line;
    if (purged.some(isQuoted)) db.run("UPDATE injections SET line = '' WHERE line = ?", line);
  }
}
