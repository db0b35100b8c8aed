import { join } from "node:path";
import { systemCode } from "../model/errors.ts";
import { sha256Hex } from "../platform/hash.ts";
import type { Progress } from "../store/db/catalog.ts";
import { Database } from "../store/db/sqlite.ts";
import { isForeign } from "../store/write/witness.ts";
import type { Breach, Survey } from "./survey.ts";

const INDEX = "index/.cache/search.sqlite";

const ENTRIES = `SELECT f.path, f.hash, f.live, m.id, m.status FROM files f
  LEFT JOIN memories m ON m.id = f.id AND m.path = f.path`;
const SEARCHABLE = "status = 'active' AND restricted IS NOT 1";
const UNSEARCHABLE = `SELECT path FROM memories
  WHERE ${SEARCHABLE} AND doc NOT IN (SELECT id FROM search_docsize)`;
const LEFT_OVER = `SELECT count(*) AS count FROM search_docsize
  WHERE id NOT IN (SELECT doc FROM memories WHERE ${SEARCHABLE})`;

/** An index that is merely behind catches up by itself, so only the rows that it has seen are held against it. */
function differences({ walk, recorded, detached, witness }: Survey, db: Database): string[] {
  const saved = db.get<{ reached: string }>("SELECT reached FROM progress");
  if (!saved) return [];
  const from: Progress = JSON.parse(saved.reached);
  if (from.tip.seq >= walk.tip.seq && from.tip.chain !== walk.tip.chain) {
    return ["The index was built from another ledger."];
  }
  const isSeen = (seq: number): boolean => seq <= from.tip.seq && !(witness && isForeign(witness, seq));
  const rows = db.all<{ path: string; hash: string; live: number; id: string | null; status: string }>(ENTRIES);
  const indexed = new Map(rows.map((row) => [row.path, row]));
  const found = rows.filter(({ path }) => !recorded.has(path)).map(({ path }) => `${path} is only in the index.`);
  for (const [path, { seq, hash, fate, memory }] of recorded) {
    if (!isSeen(seq)) continue;
    const entry = indexed.get(path);
    const detachedAt = (detached.size > 0 && detached.get(sha256Hex(path))) || 0;
    if (memory && entry?.id !== memory.id) found.push(`${path} is missing from the index.`);
    else if (entry && (fate === "moved" || entry.hash !== hash || (entry.live === 1) !== (fate === "live"))) {
      found.push(`The index holds another revision of ${path}.`);
    } else if (entry?.status === "active" && detachedAt > seq && isSeen(detachedAt)) {
      found.push(`The index does not have ${path} in quarantine.`);
    }
  }
  found.push(...db.all<{ path: string }>(UNSEARCHABLE).map(({ path }) => `${path} cannot be found by a search.`));
  if (db.get<{ count: number }>(LEFT_OVER)?.count) found.push("The index holds text that no search should find.");
  return found;
}

export function indexDifferences(survey: Survey): Breach[] {
  if (!survey.madeByKedge || !survey.files.has(INDEX)) return [];
  let copy: Database | undefined;
  try {
    // Even a read-only connection would leave side files in the store.
    copy = survey.openIndex ? undefined : Database.copyInMemory(join(survey.root, INDEX));
    const db = (survey.openIndex ?? copy) as Database;
    const hasTables = db.get("SELECT 1 FROM sqlite_master WHERE name = 'progress'");
    return hasTables ? differences(survey, db).map((message) => ({ message })) : [];
  } catch (error) {
    if (!systemCode(error).startsWith("SQLITE_")) throw error;
    return [{ message: `${INDEX} cannot be read.` }];
  } finally {
    copy?.close();
  }
}
