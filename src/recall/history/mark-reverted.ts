import { type Reverted, withoutRequestNumber } from "../../code/history/reverts.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { HAS_REQUEST, REQUEST_SUFFIX } from "./tables.ts";

interface Revert {
  doc: number;
  hash: string;
  target: string;
}

const either = (condition: string): string =>
  `SELECT doc, subject FROM commits WHERE ${condition} UNION SELECT doc, subject FROM reverts WHERE ${condition}`;

function targetsOf(db: Database, { doc, target }: Revert): number[] {
  const { hashes, subject, request }: Reverted = JSON.parse(target);
  type Row = { doc: number; subject: string };
  const named = hashes.flatMap((start) => db.all<Row>(either("hash >= :start AND hash < :start || 'g'"), { start }));
  if (named.length > 0 || !subject) return named.map((row) => row.doc);
  const squash = `SELECT doc FROM commits WHERE ${HAS_REQUEST} AND ${REQUEST_SUFFIX} = ? AND doc < ? ORDER BY doc DESC`;
  const squashed = request && db.get<Row>(squash, ` (#${request})`, doc);
  if (squashed) return [squashed.doc];
  const earlier = either("subject >= :subject AND subject < :subject || ' )' AND doc < :doc");
  const found = db.all<Row>(`${earlier} ORDER BY doc DESC`, { subject, doc });
  return found
    .filter((row) => withoutRequestNumber(row.subject) === subject)
    .slice(0, 1)
    .map((row) => row.doc);
}

/** Works out anew which commits stand reverted. The newest revert is taken first, since it may undo an older one. */
export function markReverted(db: Database): void {
  const reverters = new Map<number, string>();
  for (const revert of db.all<Revert>("SELECT doc, hash, target FROM reverts ORDER BY doc DESC")) {
    if (reverters.has(revert.doc)) continue;
    for (const doc of targetsOf(db, revert)) reverters.set(doc, revert.hash);
  }
  db.run("DELETE FROM reverted");
  for (const row of reverters) db.run("INSERT INTO reverted VALUES (?, ?)", ...row);
}
