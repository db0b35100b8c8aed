import { connect } from "../../dist/platform/sqlite/driver.js";

/** The baseline: FTS5's own stemming and ranking, over an OR of every word of the query. Returns the search. */
export function plainBm25(memories, file = ":memory:") {
  const db = connect(file);
  db.exec("CREATE VIRTUAL TABLE notes USING fts5(title, body, tokenize = 'porter unicode61')");
  const insert = db.prepare("INSERT INTO notes (rowid, title, body) VALUES (?, ?, ?)");
  db.exec("BEGIN");
  for (const [index, { title = "", body }] of memories.entries()) insert.run(index, title, body);
  db.exec("COMMIT");
  const select = db.prepare("SELECT rowid FROM notes WHERE notes MATCH ? ORDER BY bm25(notes), rowid LIMIT 10");
  return (query) => {
    const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu))];
    const found = words.length > 0 ? select.all(words.map((word) => `"${word}"`).join(" OR ")) : [];
    return found.map(([index]) => memories[index].key);
  };
}
