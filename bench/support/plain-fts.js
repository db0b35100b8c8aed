// The baseline for an import: the same JSON Lines into a plain FTS5 table, in one transaction.
import { readFileSync } from "node:fs";
import { connect } from "../../dist/platform/sqlite/driver.js";

const [source, file] = process.argv.slice(2);
const db = connect(file);
db.exec("CREATE VIRTUAL TABLE notes USING fts5(key UNINDEXED, body, tokenize = 'porter unicode61')");
const insert = db.prepare("INSERT INTO notes VALUES (?, ?)");
db.exec("BEGIN");
for (const line of readFileSync(source, "utf8").trimEnd().split("\n")) {
  const { key, body } = JSON.parse(line);
  insert.run(key, body);
}
db.exec("COMMIT");
db.close();
