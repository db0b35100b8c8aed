import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  copyFileSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { IS_WINDOWS, offWindows } from "../support/environment.js";
import { filesHolding } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { alter, appendForeign, bodiesOf, createStorePaths, idsFound, rowsOf, storeWith } from "./support.js";

const BODIES = ["Badgers dig.", "Herons wade.", "Otters swim."];

/** Deletes a folder under an open store. Windows allows that only once the store is closed, so there it gives a new one. */
async function removeUnder(store, storePaths, folder, afterwards = () => {}) {
  if (IS_WINDOWS) await store.close();
  rmSync(folder, { recursive: true });
  afterwards();
  return IS_WINDOWS ? storePaths.open() : store;
}

const rewrite = (bytes) => String(bytes).replaceAll("wade", "fly");

test.each([
  { damage: "a changed byte", row: 2, change: (bytes, { offset }) => bytes.fill(0, offset + 40, offset + 41) },
  { damage: "a changed length", row: 2, change: (bytes, { offset }) => bytes.fill(1, offset + 1, offset + 2) },
  {
    damage: "a row cut out",
    row: 2,
    change: (bytes, { offset, end }) => Buffer.concat([bytes.subarray(0, offset), bytes.subarray(end)]),
  },
  { damage: "a torn last row", row: 3, change: (bytes) => bytes.subarray(0, -9) },
])("$damage is named, stops writes and is never truncated", async ({ row, change }) => {
  const { storePaths, store, ids } = await storeWith(...BODIES);
  const sound = readFileSync(storePaths.ledger);
  const place = rowsOf(storePaths)[row - 1];
  alter(storePaths.ledger, (bytes) => change(bytes, place));
  const damaged = readFileSync(storePaths.ledger);
  const refusal = {
    code: "LEDGER_DAMAGED",
    exitCode: 4,
    message: expect.stringContaining(`first bad ordinal ${row}:`),
  };
  for (const opened of [store, await storePaths.open()]) {
    await expect(opened.verify()).rejects.toMatchObject(refusal);
    await expect(opened.remember({ body: "New." })).rejects.toMatchObject(refusal);
    await expect(opened.acceptLedger()).rejects.toMatchObject(refusal);
    expect(await idsFound(opened, "badgers")).toEqual([ids[0]]);
    expect(await idsFound(opened, BODIES[row - 1])).toEqual([]);
  }
  expect(readFileSync(storePaths.ledger)).toEqual(damaged);
  alter(storePaths.ledger, () => sound);
  expect(await store.remember({ body: "New." })).toMatchObject({ seq: 4 });
});

test("stray bytes after the last row are not taken for a crash", async () => {
  const { storePaths, store } = await storeWith(...BODIES);
  appendFileSync(storePaths.ledger, "stray");
  await expect(store.remember({ body: "New." })).rejects.toThrow("first bad ordinal 4:");
  expect(readFileSync(storePaths.ledger, "latin1")).toMatch(/stray$/);
  expect(await bodiesOf(store)).toEqual(BODIES);
});

test.each([
  { change: "rolled back", forge: () => {}, rows: 1 },
  { change: "rewritten", forge: (storePaths) => appendForeign(storePaths, {}), rows: 2 },
  { change: "rewritten", forge: (storePaths) => appendForeign(storePaths, {}, {}), rows: 3 },
])("a ledger $change to $rows rows is refused until the owner accepts it", async ({ change, forge, rows }) => {
  const { storePaths, store: first } = await storeWith("Early.");
  const backup = join(storePaths.dir, "backup");
  cpSync(storePaths.root, backup, { recursive: true });
  await first.remember({ body: "Late." });
  const store = await removeUnder(first, storePaths, storePaths.root, () => {
    renameSync(backup, storePaths.root);
    forge(storePaths);
  });

  const refusal = {
    code: `LEDGER_${change.toUpperCase().replace(" ", "_")}`,
    message: expect.stringContaining(change),
  };
  await expect(store.verify()).rejects.toMatchObject(refusal);
  await expect(store.list()).rejects.toMatchObject(refusal);
  await expect(store.remember({ body: "New." })).rejects.toMatchObject(refusal);
  await expect((await storePaths.open({ agent: "codex" })).acceptLedger()).rejects.toMatchObject({
    code: "OWNER_ONLY",
  });
  expect(await store.acceptLedger({ dryRun: true })).toMatchObject({ rows, witnessed_rows: 2 });
  await expect(store.list()).rejects.toMatchObject(refusal);
  await store.acceptLedger();
  await store.remember({ body: "New." });
  expect(await bodiesOf(store)).toEqual(["Early.", "New."]);
  expect(await store.verify()).toMatchObject({ rows: rows + 1, foreign_rows: [] });
});

test.each([
  { loss: "is deleted", lose: (storePaths) => rmSync(storePaths.witness) },
  { loss: "is garbage", lose: (storePaths) => truncateSync(storePaths.witness, 20) },
  {
    loss: "is the original's, not the copy's",
    path: "copy",
    lose: (storePaths) => cpSync(storePaths.root, join(storePaths.dir, "copy"), { recursive: true }),
  },
])("a store whose witness $loss needs accepting", async ({ lose, path = "store" }) => {
  const { storePaths, store } = await storeWith(...BODIES);
  await store.close();
  lose(storePaths);
  const opened = await storePaths.open({ path });
  await expect(opened.list()).rejects.toMatchObject({ code: "NO_WITNESS" });
  await expect(opened.remember({ body: "New." })).rejects.toMatchObject({ code: "NO_WITNESS" });
  expect(await opened.verify()).toMatchObject({ rows: 3, witnessed: false });
  expect(await opened.acceptLedger()).toMatchObject({ rows: 3, witnessed_rows: null });
  expect(await bodiesOf(opened)).toEqual(BODIES);
});

test("what a foreign row puts is withheld, also after a rebuild, until it is accepted", async () => {
  let { storePaths, store, ids } = await storeWith(...BODIES);
  const { path } = rowsOf(storePaths)[1];
  const file = join(storePaths.root, path);
  alter(file, rewrite);
  appendForeign(storePaths, { op: "put", path, content_sha256: sha256Hex(readFileSync(file)) });
  expect(await store.verify()).toMatchObject({ rows: 4, foreign_rows: [[4, 4]] });
  expect(await store.remember({ body: "Voles hide." })).toMatchObject({ seq: 5 });
  for (let turn = 0; turn < 2; turn++) {
    const withheld = [{ id: ids[1], reason: expect.stringContaining("row 4") }];
    expect(await store.recall({ query: "herons" })).toMatchObject({ hits: [], withheld });
    store = await removeUnder(store, storePaths, dirname(storePaths.index));
  }
  await store.acceptLedger();
  expect(await idsFound(store, "fly")).toEqual([ids[1]]);
  expect(await store.show(ids[1])).toMatchObject({ body: "Herons fly.", status: "active" });
});

const replacedBy = (make) => (file) => {
  renameSync(file, `${file}.old`);
  make(file);
};

test.each([
  { change: "edited", reason: "edited", make: (file) => alter(file, rewrite) },
  { change: "deleted", reason: "deleted", make: (file) => rmSync(file) },
  ...offWindows({
    change: "a link to the same bytes",
    reason: "plain file",
    make: replacedBy((file) => symlinkSync(`${file}.old`, file)),
  }),
  { change: "a folder", reason: "plain file", make: replacedBy((file) => mkdirSync(file)) },
  ...offWindows({ change: "a pipe", reason: "plain file", make: replacedBy((file) => execFileSync("mkfifo", [file])) }),
  { change: "oversized", reason: "plain file", make: (file) => truncateSync(file, 2 ** 21) },
])("a file that is $change is withheld, and undo puts it back", async ({ reason, make }) => {
  const { store, ids } = await storeWith(...BODIES);
  make((await store.show(ids[1])).file);
  const withheld = [{ id: ids[1], reason: expect.stringContaining(reason) }];
  expect(await store.recall({ query: "herons" })).toMatchObject({ hits: [], withheld });
  expect(await store.show(ids[1])).toMatchObject({ status: "quarantined", body: BODIES[1] });
  expect(await store.undo(ids[1])).toMatchObject({ undone: "outside edit" });
  expect(await bodiesOf(store)).toEqual(BODIES);
});

test("an outside edit is never overwritten, and only the owner can set it aside", async () => {
  const { storePaths, store, ids } = await storeWith(BODIES[1]);
  alter((await store.show(ids[0])).file, rewrite);
  await expect(store.edit(ids[0], { body: "Other." })).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
  await expect(store.remember({ body: BODIES[1] })).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
  await expect((await storePaths.open({ agent: "codex" })).undo(ids[0])).rejects.toMatchObject({ code: "OWNER_ONLY" });
  await store.undo(ids[0]);
  expect(filesHolding(storePaths.root, "Herons fly")).toEqual([expect.stringMatching(/^conflicts\/replaced\/.*\.q$/)]);
});

test.each(["utf8", "utf16le"])("undo keeps an outside edit in %s without its secret", async (encoding) => {
  const { storePaths, store, ids } = await storeWith(BODIES[1]);
  alter((await store.show(ids[0])).file, (bytes) => Buffer.from(`${rewrite(bytes)}Use ${githubToken()}\n`, encoding));
  await store.undo(ids[0], { dryRun: true });
  expect(filesHolding(storePaths.dir, Buffer.from(githubToken(), encoding))).toHaveLength(1);
  await store.undo(ids[0]);
  expect(filesHolding(storePaths.dir, Buffer.from(githubToken(), encoding))).toEqual([]);
  expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
  expect(filesHolding(storePaths.root, "Herons fly.\nUse [redacted:")).toEqual([
    expect.stringMatching(/^conflicts\/replaced\//),
  ]);
  expect(await bodiesOf(store)).toEqual([BODIES[1]]);
});

test("a planted file and a file put back to an earlier revision are not served, even by a new index", async () => {
  const { storePaths, store, ids } = await storeWith(BODIES[1]);
  const { file } = await store.show(ids[0]);
  const planted = join(dirname(file), "mem-aaaaaaaaaa.md");
  copyFileSync(file, planted);
  await store.edit(ids[0], { body: "Herons nest." });
  writeFileSync(file, readFileSync(planted));
  alter(planted, (bytes) => String(bytes).replace(ids[0], "mem-aaaaaaaaaa"));
  const rebuilt = await removeUnder(store, storePaths, dirname(storePaths.index));
  expect(await rebuilt.list({ all: true })).toMatchObject([{ id: ids[0], status: "quarantined" }]);
  expect(await idsFound(rebuilt, "herons")).toEqual([]);
});

test("a store that moves with its whole home needs no accepting", async () => {
  const storePaths = createStorePaths();
  const openIn = (home) => storePaths.open({ home, path: join(home, "stores", "0123456789abcdef") });
  const store = await openIn(storePaths.home);
  await store.remember({ body: "Early." });
  await store.close();
  cpSync(storePaths.home, join(storePaths.dir, "moved"), { recursive: true });
  const moved = await openIn(join(storePaths.dir, "moved"));
  await moved.remember({ body: "Late." });
  expect(await bodiesOf(moved)).toEqual(["Early.", "Late."]);
});
