import type { Database } from "../../platform/sqlite/database.ts";
import { DOCUMENT_COUNT } from "../index/search-index.ts";
import { countsOf } from "../rank/query.ts";

/** In a small store every term looks common, so rarity is judged as if there were at least this many texts. */
const LEAST_DOCUMENTS = 100;

export type Rarity = (term: string) => number;

/** How many texts of an index hold each term, and how many it has in all. */
export const termCounts = (db: Database, terms: Iterable<string>): Map<string, number> =>
  countsOf(db, [DOCUMENT_COUNT, ...terms]);

/** Over the texts of several indexes together, so that a memory and a commit can be compared. */
export function rarityIn(...indexes: Map<string, number>[]): Rarity {
  const count = (key: string): number => indexes.reduce((sum, counts) => sum + (counts.get(key) ?? 0), 0);
  const documents = Math.max(count(DOCUMENT_COUNT), LEAST_DOCUMENTS);
  return (term) => Math.log((documents + 2) / (count(term) + 1));
}
