// What the rest of Kedge relies on from its SQLite driver.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Database } from "../../src/platform/sqlite/database.ts";
import { scratchDir } from "../support/sandbox.js";

function open(file) {
  const db = Database.open(file, 0);
  onTestFinished(() => db.close());
  return db;
}

function notes(...bodies) {
  const file = join(scratchDir(), "notes.sqlite");
  const db = open(file);
  db.exec("CREATE TABLE notes (body)");
  for (const body of bodies) db.run("INSERT INTO notes VALUES (?)", body);
  return { file, db };
}

const bodiesIn = (db) => db.all("SELECT body FROM notes").map(({ body }) => body);

test.each([
  { what: "a text with NUL", given: "one\0two", type: "text" },
  { what: "an empty text", given: "", type: "text" },
  { what: "a blob", given: Buffer.from([0, 255]), type: "blob" },
  { what: "an empty blob", given: Buffer.alloc(0), type: "blob" },
  { what: "a number", given: 3, type: "real" },
  { what: "an integer above 2^53", given: 2n ** 60n, read: 2 ** 60, type: "integer" },
  { what: "undefined", given: undefined, read: null, type: "null" },
])("$what is stored whole, by position or by name, and read into a plain object", ({ given, read = given, type }) => {
  const { db } = notes();
  db.run("INSERT INTO notes SELECT ? WHERE '?' = ?", given, "?");
  db.run("INSERT INTO notes VALUES (:body)", { body: given, unused: true });
  const sql = "SELECT body, typeof(body) AS type FROM notes";
  const row = { body: read, type };
  expect([db.get(sql), ...db.all(sql), ...db.iterate(sql)]).toStrictEqual(Array(5).fill(row));
});

test("texts that differ only after a NUL are different keys", () => {
  const { db } = notes("a\0b", "a\0c", "a");
  expect(db.all("SELECT rowid FROM notes WHERE rowid > ? AND body = ?", 0, "a\0c")).toEqual([{ rowid: 2 }]);
});

const CALLS = {
  get: (db) => db.get("SELECT * FROM notes"),
  all: (db) => db.all("SELECT * FROM notes"),
  iterate: (db) => [...db.iterate("SELECT * FROM notes")],
  run: (db) => db.run("UPDATE notes SET body = 1"),
  exec: (db) => db.exec("SELECT * FROM notes"),
};

const overwrite = (from, to) => (file) => writeFileSync(file, readFileSync(file).fill(7, from, to));

const FAULTS = [
  { fault: "its header is damaged", code: "SQLITE_NOTADB", cause: overwrite(0, 100) },
  { fault: "its schema is damaged", code: "SQLITE_CORRUPT", cause: overwrite(100, 4096) },
  { fault: "its rows are damaged", code: "SQLITE_CORRUPT", cause: overwrite(4096, 8192) },
  { fault: "it is locked", code: "SQLITE_BUSY", cause: (file) => open(file).exec("BEGIN EXCLUSIVE") },
  { fault: "its table is gone", code: "SQLITE_ERROR", cause: (file) => open(file).exec("DROP TABLE notes") },
];

test.each(FAULTS)("every call on a database fails with $code when $fault", ({ code, cause }) => {
  const { file, db } = notes("one");
  db.close();
  cause(file);
  for (const call of Object.values(CALLS)) expect(() => call(open(file))).toThrow(expect.objectContaining({ code }));
});

test("a failure inside a nested transaction undoes only its own work", () => {
  const { db } = notes();
  const add = (body) => db.run("INSERT INTO notes VALUES (?)", body);
  const addAndFail = () => db.transaction(() => add("undone") && db.exec("nonsense"));
  db.transaction(() => {
    add("outer");
    expect(addAndFail).toThrow("syntax error");
    db.transaction(() => add("inner"));
  });
  expect(addAndFail).toThrow("syntax error");
  expect(bodiesIn(db)).toEqual(["outer", "inner"]);
});

test("closing frees the locks and side files at once, whatever was left unfinished", () => {
  const { file, db } = notes("one", "two");
  db.useWal();
  db.run("BEGIN IMMEDIATE");
  db.iterate("SELECT * FROM notes")[Symbol.iterator]().next();
  db.close();
  expect(readdirSync(dirname(file))).toEqual(["notes.sqlite"]);
  expect(open(file).run("DELETE FROM notes")).toBe(2);
});

test("a loop that ends early holds no lock", () => {
  const { file, db } = notes("one", "two");
  const [first] = db.iterate("SELECT * FROM notes");
  expect(first).toEqual({ body: "one" });
  expect(open(file).run("DELETE FROM notes")).toBe(2);
});

test("a kept statement names its columns rightly after another connection has rebuilt the table", () => {
  const { file, db } = notes("one");
  expect(CALLS.get(db)).toEqual({ body: "one" });
  open(file).exec("DROP TABLE notes; CREATE TABLE notes AS SELECT 'new' AS title, 'two' AS body");
  expect(CALLS.get(db)).toEqual({ title: "new", body: "two" });
});

test("a copy in memory has the rows that are still in the WAL, and its changes stay in it", () => {
  const { db } = notes();
  db.useWal();
  db.run("INSERT INTO notes VALUES ('one')");
  const copy = db.copy();
  onTestFinished(() => copy.close());
  copy.run("INSERT INTO notes VALUES ('two')");
  expect([bodiesIn(db), bodiesIn(copy)]).toEqual([["one"], ["one", "two"]]);
});
