import type { Database } from "../store/sqlite.ts";
import { DOCUMENT_COUNT, TERM_COUNT } from "./search-index.ts";
import { STOP_WORDS } from "./stop-words.ts";
import { termsOf } from "./terms.ts";

const MOST_TERMS = 32;

export interface QueryTerm {
  term: string;
  /** How many memories hold it. */
  documents: number;
  /** Its inverse document frequency. */
  weight: number;
}

export interface Query {
  /** The terms that some memory holds, rarest first. */
  terms: QueryTerm[];
  /** How many subject words the query has, held by a memory or not. */
  size: number;
  documents: number;
  averageLength: number;
}

/** Any text is a valid query: it is split like a memory, and none of it is ever read as FTS5 syntax. */
export function analyseQuery(db: Database, text: string): Query {
  const all = [...new Set(termsOf(text, "query"))];
  const subject = all.filter((term) => !STOP_WORDS.has(term));
  const wanted = subject.length > 0 ? subject : all;
  const rows = db.all<{ term: string; documents: number }>(
    "SELECT term, documents FROM json_each(?) CROSS JOIN terms ON term = value",
    JSON.stringify([DOCUMENT_COUNT, TERM_COUNT, ...wanted]),
  );
  const counts = new Map(rows.map(({ term, documents }) => [term, documents]));
  const total = counts.get(DOCUMENT_COUNT) ?? 0;
  const terms = wanted.flatMap((term) => {
    const documents = counts.get(term);
    // Unlike FTS5's own, this form stays positive, so that ranking works in a store of three memories.
    return documents ? [{ term, documents, weight: Math.log(1 + (total - documents + 0.5) / (documents + 0.5)) }] : [];
  });
  return {
    terms: terms.sort((a, b) => a.documents - b.documents).slice(0, MOST_TERMS),
    size: subject.length,
    documents: total,
    averageLength: (counts.get(TERM_COUNT) ?? 0) / Math.max(total, 1),
  };
}
