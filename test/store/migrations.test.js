import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openState } from "../../src/store/db/state.ts";
import { alter, fingerprint, idsFound, runSql, storeWith } from "./support.js";

const raiseFormat = (storePaths) =>
  alter(join(storePaths.root, "manifest.json"), (bytes) => String(bytes).replace(/"format": \d+/, '"format": 999'));

test.each([
  { db: "revisions", sql: "ALTER TABLE revisions DROP COLUMN seq", note: "added column revisions.seq" },
  {
    db: "revisions",
    sql: "ALTER TABLE revisions DROP COLUMN seq; PRAGMA user_version = 0",
    note: "added column revisions.seq",
  },
  { db: "revisions", sql: "PRAGMA user_version = 0", note: "raised the version from 0" },
  { db: "index", sql: "ALTER TABLE files DROP COLUMN foreign_seq", note: "added column files.foreign_seq" },
  { db: "index", sql: "DROP TABLE changes", note: "created table changes" },
  { db: "index", sql: "DROP INDEX memories_by_key", note: "created index memories_by_key" },
])("an old $db database is migrated once, by what it holds: $sql", async ({ db, sql, note }) => {
  const { storePaths, store, ids } = await storeWith("Otters hold hands.");
  await store.edit(ids[0], { body: "Otters hold stones." });
  await store.close();
  runSql(storePaths[db], sql);

  const migrated = await storePaths.open();
  expect(storePaths.log()).toMatch(new RegExp(`migration: ${db} database, schema version \\d+: ${note}\n`));
  await migrated.undo(ids[0]);
  expect(await idsFound(migrated, "hands")).toEqual(ids);
  await migrated.close();

  const before = fingerprint(storePaths.dir);
  await (await storePaths.open()).close();
  expect(fingerprint(storePaths.dir)).toEqual(before);
});

test("the state database keeps its rows through a migration", async () => {
  const { storePaths } = await storeWith();
  const file = join(storePaths.state, "state.sqlite");
  const notes = [];
  const open = () => openState(storePaths, (note) => notes.push(note), 1000).close();
  open();
  runSql(file, "INSERT INTO injections (agent) VALUES ('codex'); ALTER TABLE injections DROP COLUMN in_context");
  open();
  expect(notes.slice(1)).toEqual([expect.stringMatching(/schema version \d+: added column injections.in_context/)]);
  expect(runSql(file, "SELECT agent, in_context FROM injections")).toEqual([{ agent: "codex", in_context: 1 }]);
});

test.each([
  { part: "format", raise: raiseFormat, old: "index" },
  { part: "revisions", raise: (storePaths) => runSql(storePaths.revisions, "PRAGMA user_version = 999"), old: "index" },
  { part: "index", raise: (storePaths) => runSql(storePaths.index, "PRAGMA user_version = 999"), old: "revisions" },
])("a newer $part is refused with every byte untouched", async ({ raise, old }) => {
  const { storePaths, store } = await storeWith("Kept.");
  await store.close();
  raise(storePaths);
  rmSync(storePaths[old]);
  const before = fingerprint(storePaths.dir);
  await expect(storePaths.open()).rejects.toMatchObject({
    code: "STORE_TOO_NEW",
    message: expect.stringContaining("999"),
  });
  expect(fingerprint(storePaths.dir)).toEqual(before);
});

test("a store that is upgraded while open takes no more writes", async () => {
  const { storePaths, store } = await storeWith("Kept.");
  raiseFormat(storePaths);
  const before = fingerprint(storePaths.root);
  await expect(store.remember({ body: "New." })).rejects.toMatchObject({ code: "STORE_TOO_NEW" });
  expect(fingerprint(storePaths.root)).toEqual(before);
});
