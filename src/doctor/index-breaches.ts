import { join } from "node:path";
import { systemCode } from "../model/errors.ts";
import { sha256Hex } from "../platform/hash.ts";
import { Database } from "../platform/sqlite/database.ts";
import { searchableDocs } from "../recall/index/search-index.ts";
import { isForeign, readCatalogRows } from "../store/maintenance.ts";
import type { Breach, Survey } from "./survey.ts";

const INDEX = "index/.cache/search.sqlite";

/** An index that is merely behind catches up by itself, so only the rows that it has seen are compared with it. */
function differences({ walk, recorded, detached, witness }: Survey, db: Database): string[] {
  const snapshot = readCatalogRows(db);
  if (!snapshot) return [];
  const { from, files: rows, searchable } = snapshot;
  if (from.tip.seq >= walk.tip.seq && from.tip.chain !== walk.tip.chain) {
    return ["The index was built from another ledger."];
  }
  const isSeen = (seq: number): boolean => seq <= from.tip.seq && !(witness && isForeign(witness, seq));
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
  const inSearch = searchableDocs(db);
  for (const { doc, path } of searchable) if (!inSearch.delete(doc)) found.push(`${path} cannot be found by a search.`);
  if (inSearch.size > 0) found.push("The index holds text that no search should find.");
  return found;
}

export function indexDifferences(survey: Survey): Breach[] {
  if (!survey.madeByKedge || !survey.files.has(INDEX)) return [];
  let copy: Database | undefined;
  try {
    // Even a read-only connection would leave side files in the store.
    copy = survey.openIndex ? undefined : Database.copyInMemory(join(survey.root, INDEX));
    const db = (survey.openIndex ?? copy) as Database;
    return differences(survey, db).map((message) => ({ message }));
  } catch (error) {
    if (!systemCode(error).startsWith("SQLITE_")) throw error;
    return [{ message: `${INDEX} cannot be read.` }];
  } finally {
    copy?.close();
  }
}
