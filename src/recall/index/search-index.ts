// Keeps the FTS5 index of active memories up to date, with the counts of terms that ranking needs.
import type { Memory } from "../../model/schemas/memory.ts";
import { isSessionRecord } from "../../model/session-record.ts";
import { hasOwnTitle } from "../../model/text.ts";
import type { Database } from "../../platform/sqlite/database.ts";
import { DOC, type IndexUpdater, type SqlFragment } from "../../store/index.ts";
import { withoutLabels } from "../decisions/decision-text.ts";
import { STEM_MARK, stemsOf } from "./stems.ts";
import { termsOf } from "./terms.ts";

/** A memory's terms, separated by spaces. */
export interface IndexedText {
  title: string;
  body: string;
  /** Those of its tags and key, and its stems if it is in another language. */
  labels: string;
}

/** Keys in `terms` that no text can produce. */
export const DOCUMENT_COUNT = "#documents";
export const TERM_COUNT = "#terms";
/** The key under which a term, or one of those totals, is counted for titles alone. */
export const inTitles = (key: string): string => `^${key}`;

const BUFFERED_TEXTS = 5000;

export class IndexUpdate {
  readonly #db: Database;
  /** Inserted together, because FTS5 writes out what it has gathered whenever another table changes. */
  #added: [doc: number, title: string, body: string, labels: string][] = [];
  readonly #counts = new Map<string, { change: number; lastText: number }>();
  #texts = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  add(doc: number, memory: Memory): void {
    const title = hasOwnTitle(memory) ? termsOf(memory.title) : [];
    const body = termsOf(isSessionRecord(memory) ? withoutLabels(memory.body) : memory.body);
    const labels = termsOf([...memory.tags, memory.key ?? ""].join(" "));
    const stems = stemsOf(title.length > 0 ? `${memory.title}\n${memory.body}` : memory.body);
    this.addTerms(doc, title, body, labels.concat(stems));
  }

  addTerms(doc: number, title: string[], body: string[], labels: string[]): void {
    this.#count(title, body.concat(labels), 1);
    this.#added.push([doc, title.join(" "), body.join(" "), labels.join(" ")]);
    if (this.#added.length >= BUFFERED_TEXTS) this.finish();
  }

  remove(doc: number): void {
    this.#insert();
    const text = this.#db.get<IndexedText>("SELECT title, body, labels FROM search WHERE rowid = ?", doc);
    if (!text) return;
    this.#db.run("DELETE FROM search WHERE rowid = ?", doc);
    const split = (terms: string): string[] => terms.split(" ").filter(Boolean);
    this.#count(split(text.title), split(`${text.body} ${text.labels}`), -1);
  }

  finish(): void {
    this.#insert();
    const changes = [...this.#counts].flatMap(([term, { change }]) => (change === 0 ? [] : [[term, change] as const]));
    this.#counts.clear();
    this.#db.run(
      `INSERT INTO terms SELECT key, value FROM json_each(?) WHERE true ORDER BY key
       ON CONFLICT DO UPDATE SET documents = documents + excluded.documents`,
      `{${changes.map(([term, change]) => `${JSON.stringify(term)}:${change}`).join()}}`,
    );
    for (const [term, change] of changes) {
      if (change < 0) this.#db.run("DELETE FROM terms WHERE term = ? AND documents <= 0", term);
    }
  }

  #insert(): void {
    for (const row of this.#added)
      this.#db.run("INSERT INTO search (rowid, title, body, labels) VALUES (?, ?, ?, ?)", ...row);
    this.#added = [];
  }

  #count(title: string[], rest: string[], sign: 1 | -1): void {
    this.#texts++;
    for (const term of rest) this.#countOnce(term, sign);
    this.#countOnce(DOCUMENT_COUNT, sign);
    this.#countOnce(TERM_COUNT, sign * rest.filter((term) => !term.startsWith(STEM_MARK)).length);
    if (title.length === 0) return;
    for (const key of [...title, ...title.map(inTitles), inTitles(DOCUMENT_COUNT)]) this.#countOnce(key, sign);
    this.#countOnce(inTitles(TERM_COUNT), sign * title.length);
  }

  #countOnce(term: string, change: number): void {
    const count = this.#counts.get(term);
    if (!count) this.#counts.set(term, { change, lastText: this.#texts });
    else if (count.lastText !== this.#texts) {
      count.change += change;
      count.lastText = this.#texts;
    }
  }
}

/**
 * The full-text index of the active memories. Text is split before it reaches FTS5, whose own tokenizers know
 * neither identifiers nor Chinese. `terms` counts each term's documents, which FTS5 can tell only by reading them all.
 */
export const searchIndex: IndexUpdater = {
  tables: [
    {
      name: "search",
      using: "fts5",
      // `fetch-candidates.ts` reads these by position.
      columns: ["title", "body", "labels"],
      constraints: ["tokenize = 'ascii'"],
    },
    { name: "terms", columns: ["term TEXT PRIMARY KEY", "documents INTEGER"], withoutRowid: true },
  ],

  begin: (db) => new IndexUpdate(db),
};

/** A condition for the catalog's `ifActive`, for going through many memories: the FTS5 `query` is run once. */
export const matchesSearch = (query: string): SqlFragment => ({
  sql: `${DOC} IN (SELECT rowid FROM search WHERE search MATCH ?)`,
  values: [query],
});

/** As `matchesSearch`, for a few memories: only each one's own text is searched. */
export const eachMatchesSearch = (query: string): SqlFragment => ({
  sql: `EXISTS (SELECT 1 FROM search WHERE search MATCH ? AND rowid = ${DOC})`,
  values: [query],
});

/** The memories that a search can find. */
export const searchableDocs = (db: Database): Set<number> =>
  new Set(db.all<{ id: number }>("SELECT id FROM search_docsize").map(({ id }) => id));

/** All of one memory's terms, separated by spaces. */
export const indexedTerms = (db: Database, doc: number): string =>
  db.get<{ terms: string }>("SELECT concat_ws(' ', title, body, labels) AS terms FROM search WHERE rowid = ?", doc)
    ?.terms ?? "";
