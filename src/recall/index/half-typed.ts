// Finds the terms that a query's last word may become, while it is still being typed.
import type { Database } from "../../platform/sqlite/database.ts";
import { BASE_FORMS, isUnspaced, termsOf, withoutAccents } from "./terms.ts";

/** What Porter's stemmer cuts off or rewrites. A word that stops inside one of these is longer than its own term. */
const ENDINGS =
  `ies sses eed ed ing y ational tional enci ency anci ancy izer ably bly ally ently ely ously ization ation
ator alism iveness fulness ousness ality ivity bility logy icate ative alize icity ical ful ness al ance ence er ic able
ible ant ement ment ent ion ou ism ate ity ous ive ize e`.split(/\s/);

/** Enough to rank by. The rarer ones still match. */
const MOST_RANKED = 8;

export interface HalfTyped {
  /** The query without the word. */
  before: string;
  /** Whether a memory that holds this term may hold the word. */
  matches(term: string): boolean;
  /** The same test, as an FTS5 query. */
  search: string;
  /** The store's commonest terms that match. There are none if the word is whole as it stands. */
  likeliest(db: Database): string[];
}

/** Each way in which `start` can go on to the end of an ending or of an irregular form. */
function completionsOf(start: string): string[] {
  const endings = ENDINGS.flatMap((ending) =>
    [...ending].flatMap((_, typed) => (start.endsWith(ending.slice(0, typed)) ? start + ending.slice(typed) : [])),
  );
  return [start, ...endings, ...[...BASE_FORMS.keys()].filter((form) => form.startsWith(start))];
}

/** Undefined unless the query ends in a word. An identifier counts as one word. */
export function halfTyped(query: string): HalfTyped | undefined {
  const last = query.split(/[^\p{L}\p{N}\p{M}_-]/u).at(-1) ?? "";
  const start = withoutAccents(last.normalize("NFKC").toLowerCase()).replace(/[_-]/g, "");
  const [whole] = termsOf(start, "query");
  // A script without spaces is searched by pairs of characters, which match any part of a word already.
  if (!whole || isUnspaced(start)) return undefined;
  const stems = new Set(completionsOf(start).flatMap((word) => termsOf(word, "query").slice(0, 1)));
  return {
    before: query.slice(0, -last.length),
    matches: (term) => term.startsWith(start) || stems.has(term),
    search: `"${start}"* OR "${[...stems].join('" OR "')}"`,
    likeliest(db) {
      const sql = `SELECT term FROM terms WHERE term GLOB ? OR term IN (SELECT value FROM json_each(?))
        ORDER BY term <> ?, documents DESC LIMIT ${MOST_RANKED}`;
      const terms = db.all<{ term: string }>(sql, `${start}*`, JSON.stringify([...stems]), whole);
      return terms[0]?.term === whole ? [] : terms.map(({ term }) => term);
    },
  };
}
