import { hasOwnTitle } from "../model/text.ts";
import type { Follower } from "../store/catalog.ts";
import { termsOf } from "./terms.ts";

/** A memory's terms, separated by spaces. */
export interface IndexedText {
  title: string;
  body: string;
  labels: string;
}

/** Keys in `terms` that no text can produce. */
export const DOCUMENT_COUNT = "#documents";
export const TERM_COUNT = "#terms";

/**
 * The full-text index of the active memories. Text is split before it reaches FTS5, whose own tokenizers know
 * neither identifiers nor Chinese. `terms` counts each term's documents, which FTS5 can tell only by reading them all.
 */
export const searchIndex: Follower = {
  tables: [
    { name: "search", using: "fts5", columns: ["title", "body", "labels"], constraints: ["tokenize = 'ascii'"] },
    { name: "terms", columns: ["term TEXT PRIMARY KEY", "documents INTEGER"], withoutRowid: true },
  ],

  begin(db) {
    const changes = new Map<string, number>();
    const change = (term: string, by: number): void => void changes.set(term, (changes.get(term) ?? 0) + by);
    const count = (terms: string[], sign: 1 | -1): void => {
      for (const term of new Set(terms)) change(term, sign);
      change(DOCUMENT_COUNT, sign);
      change(TERM_COUNT, sign * terms.length);
    };
    return {
      add(doc, memory) {
        const title = hasOwnTitle(memory) ? termsOf(memory.title) : [];
        const body = termsOf(memory.body);
        const labels = termsOf([...memory.tags, memory.key ?? ""].join(" "));
        const sql = "INSERT INTO search (rowid, title, body, labels) VALUES (?, ?, ?, ?)";
        db.run(sql, doc, title.join(" "), body.join(" "), labels.join(" "));
        count(title.concat(body, labels), 1);
      },
      remove(doc) {
        const text = db.get<IndexedText>("SELECT title, body, labels FROM search WHERE rowid = ?", doc);
        if (!text) return;
        db.run("DELETE FROM search WHERE rowid = ?", doc);
        count(`${text.title} ${text.body} ${text.labels}`.split(" ").filter(Boolean), -1);
      },
      finish() {
        for (const [term, by] of changes) {
          if (by === 0) continue;
          db.run(
            "INSERT INTO terms VALUES (?, ?) ON CONFLICT DO UPDATE SET documents = documents + excluded.documents",
            term,
            by,
          );
          if (by < 0) db.run("DELETE FROM terms WHERE term = ? AND documents <= 0", term);
        }
      },
    };
  },
};
