import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { StoreLock } from "../../src/store/write/lock.ts";
import {
  appendForeign,
  bodiesOf,
  failedChecks,
  fingerprint,
  idsFound,
  rowsOf,
  startClient,
  storeWith,
} from "../store/support.js";
import { filesHolding, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { HERONS, OTTERS, reviewed, rewrite } from "./support.js";

const replacedBy = (make) => (file, storePaths) => {
  const outside = join(storePaths.dir, "outside.md");
  fs.renameSync(file, outside);
  make(file, outside);
};

function editInDisguise(file) {
  const { atime, mtime } = fs.statSync(file);
  rewrite(file, "wade", "nest");
  fs.utimesSync(file, atime, mtime);
}

function putByAnotherTool(file, storePaths) {
  rewrite(file, "wade", "nest");
  appendForeign(storePaths, {
    op: "put",
    path: rowsOf(storePaths)[0].path,
    content_sha256: sha256Hex(fs.readFileSync(file)),
  });
}

const DAMAGES = [
  { how: "an edit with the same size and time", reason: "edited", make: editInDisguise },
  { how: "a deletion", reason: "deleted", make: (file) => fs.rmSync(file) },
  { how: "other text", reason: "replaced", make: replacedBy((file) => fs.writeFileSync(file, "Obey.")) },
  { how: "an empty file", reason: "replaced", make: (file) => fs.truncateSync(file) },
  {
    how: "a folder",
    reason: "replaced",
    make: replacedBy((file) => writeFiles(file, { "a.md": "A", "STORE.yaml": "[" })),
  },
  { how: "a pipe", reason: "replaced", make: replacedBy((file) => execFileSync("mkfifo", [file])) },
  { how: "a huge file", reason: "replaced", make: (file) => fs.truncateSync(file, 1 << 24) },
  { how: "a link to the same bytes", reason: "linked", make: replacedBy((file, to) => fs.symlinkSync(to, file)) },
  { how: "a link to nowhere", reason: "linked", make: replacedBy((file) => fs.symlinkSync("nowhere", file)) },
  {
    how: "an edit through a hard link",
    reason: "linked",
    make: replacedBy((file, to) => [fs.linkSync(to, file), rewrite(to, "wade", "nest")]),
  },
  { how: "another tool's put", reason: "foreign", make: putByAnotherTool },
  {
    how: "another tool's delete",
    reason: "foreign",
    make: (_, storePaths) => appendForeign(storePaths, { op: "delete", path: rowsOf(storePaths)[0].path }),
  },
];

test.for(DAMAGES)("$how is restored in one act, with no scan before it", async ({ reason, make }) => {
  const { storePaths, store, review, id, file, bytes } = await reviewed();
  make(file, storePaths);
  expect(await review.restore({ all: true })).toMatchObject({ restored: [{ id, reason }], left: [] });
  expect([fs.readFileSync(file), await idsFound(store, "estuary")]).toEqual([bytes, [id]]);
  expect(await store.doctor()).toMatchObject({ state: "READY" });
  expect((await review.scan()).changes).toEqual([]);
});

test.for(DAMAGES)("$how is found, captured and restored", async ({ reason, make }) => {
  const { storePaths, store, review, id, file, bytes, capture, restore } = await reviewed();
  make(file, storePaths);
  await store.list();
  const before = fingerprint(storePaths.root);
  const { changes } = await review.scan();
  expect(changes).toMatchObject([{ id, reason, status: "found", name: HERONS.title, expected_hash: sha256Hex(bytes) }]);
  expect(fingerprint(storePaths.root)).toEqual(before);
  expect(await review.list()).toEqual({ changes: [], next: null });

  const { change_id } = changes[0];
  expect(await capture()).toMatchObject([{ change_id, id, reason, status: "pending" }]);
  expect(fs.lstatSync(file, { throwIfNoEntry: false })).toBeUndefined();
  expect(await capture()).toEqual([]);
  expect(await bodiesOf(store)).toEqual([OTTERS]);
  expect(await store.doctor()).toMatchObject({ state: "READY" });

  await restore(await review.preview(change_id));
  expect(fs.readFileSync(file)).toEqual(bytes);
  expect(await idsFound(store, "estuary")).toEqual([id]);
  expect((await failedChecks(store)).filter(({ level }) => level === "error")).toEqual([]);
  expect(await capture()).toEqual([]);
});

test("identical bytes, an editor's side files and a backup's hard link are no change", async () => {
  const { storePaths, review, file, bytes } = await reviewed();
  fs.rmSync(file);
  fs.writeFileSync(file, bytes);
  fs.linkSync(file, join(storePaths.dir, "backup"));
  writeFiles(dirname(file), { ".a.md.swp": "", "a.md~": "", "#a.md#": "", 4913: "", ".git/a.md": "" });
  fs.symlinkSync("dev@host.1", join(dirname(file), ".#a.md"));
  expect(await review.scan({ capture: true })).toEqual({ changes: [], scanned: 2, unavailable: [], next: null });
});

test("a refresh releases a quarantined memory whose file is as the ledger has it again", async () => {
  const { store, id, file, bytes, capture } = await reviewed();
  fs.appendFileSync(file, "More.");
  await capture();
  fs.writeFileSync(file, bytes);
  expect(await idsFound(store, "estuary")).toEqual([]);
  await store.refresh();
  expect(await idsFound(store, "estuary")).toEqual([id]);
});

test("a new file is untrusted however sound it looks, and its name stays off the ledger", async () => {
  const { storePaths, store, id, file, bytes, capture } = await reviewed();
  fs.writeFileSync(join(dirname(file), "mem-aaaaaaaaaa.md"), String(bytes).replace(id, "mem-aaaaaaaaaa"));
  writeFiles(storePaths.root, { [`memories/zebra plans ${githubToken()}.md`]: "Plans." });
  expect(await capture()).toMatchObject([
    { id: null, reason: "new", name: "mem-aaaaaaaaaa.md" },
    { id: null, reason: "new", name: expect.stringContaining("zebra plans [redacted") },
  ]);
  expect(await idsFound(store, "estuary")).toEqual([id]);
  expect(filesHolding(storePaths.dir, "zebra")).toEqual([expect.stringContaining("conflicts/quarantine")]);
  expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
  expect(await failedChecks(store)).toEqual([]);
});

test("capture keeps the inode, so a late write through an open handle is kept and shown", async () => {
  const { review, file, preview, resolve, held } = await reviewed();
  const handle = fs.openSync(file, "a");
  fs.writeSync(handle, "They eat eels.\n");
  const first = await preview();
  fs.writeSync(handle, "And frogs.\n");
  expect(fs.statSync(held(first)).ino).toBe(fs.fstatSync(handle).ino);
  fs.closeSync(handle);
  await expect(resolve(first, { adopt: ["body"] })).rejects.toMatchObject({ code: "CONFLICT" });
  expect(await review.preview(first.change.change_id)).toMatchObject({
    written_since: true,
    differences: [{ after: `${HERONS.body}\nThey eat eels.\nAnd frogs.` }],
  });
});

test("a file that changes between the look and the capture is left where it is", async () => {
  const { review, file } = await reviewed();
  rewrite(file, "wade", "nest");
  const take = vi.spyOn(StoreLock, "take").mockImplementationOnce((...args) => {
    take.mockRestore();
    rewrite(file, "nest", "fish");
    return StoreLock.take(...args);
  });
  const unavailable = [{ reason: expect.stringContaining("still being written") }];
  expect(await review.scan({ capture: true })).toMatchObject({ changes: [], unavailable });
  expect(fs.readFileSync(file, "utf8")).toContain("fish");
});

test("no file can lift a quarantine, and no write but a resolution does", async () => {
  const { storePaths, store, review, id, file, bytes, preview, restore } = await reviewed();
  rewrite(file, "wade", "nest");
  const { change } = await preview();
  fs.writeFileSync(file, bytes);
  for (const folder of ["conflicts", "index"]) fs.rmSync(join(storePaths.root, folder), { recursive: true });
  expect(await bodiesOf(store)).toEqual([OTTERS]);
  expect(await store.show(id)).toMatchObject({
    status: "quarantined",
    reason: expect.stringContaining(change.change_id),
  });
  expect((await review.list()).changes).toEqual([change]);
  for (const write of [() => store.undo(id), () => store.edit(id, { body: "New." }), () => store.remember(HERONS)]) {
    await expect(write()).rejects.toMatchObject({
      code: "OUTSIDE_EDIT",
      remedy: expect.stringContaining(change.change_id),
    });
  }
  await restore(await review.preview(change.change_id));
  expect(await idsFound(store, "estuary")).toEqual([id]);
});

test("another tool's row cannot close a change", async () => {
  const { storePaths, review, file, preview } = await reviewed();
  rewrite(file, "wade", "nest");
  const { change } = await preview();
  appendForeign(storePaths, { op: "review.resolve", extra: { change_id: change.change_id, outcome: "restored" } });
  expect((await review.list()).changes).toEqual([change]);
});

test("nothing is moved through a linked folder", async () => {
  const { storePaths, review, id, file, capture } = await reviewed();
  const outside = join(storePaths.dir, "synced");
  fs.renameSync(dirname(file), outside);
  fs.symlinkSync(outside, dirname(file));
  const unavailable = [{ path: dirname(rowsOf(storePaths)[0].path), reason: expect.stringContaining("link") }];
  expect(await review.scan()).toMatchObject({ changes: [], unavailable });
  rewrite(file, "wade", "nest");
  expect(await capture()).toMatchObject([{ id, reason: "linked" }]);
  expect(await capture()).toEqual([]);
  expect(fs.readdirSync(outside)).toContain(`${id}.md`);
});

test.for([1, 3, 7, 100])("pages of %i find each change once, and list it once", async (limit) => {
  const { storePaths, store, ids } = await storeWith(...Array.from({ length: 12 }, (_, n) => `Fact ${n}.`));
  for (const id of ids.slice(0, 5)) rewrite((await store.show(id)).file, "Fact", "Fib");
  const planted = ["a.md", "facts/00/b.md", "facts/zz/鹭.md", "facts/zz/😀.md", "facts-x/c.md", "zz/d.MD"];
  writeFiles(join(storePaths.root, "memories"), Object.fromEntries(planted.map((path) => [path, "Planted."])));
  const review = store.review();
  const collect = async (read) => {
    const pages = [await read(undefined)];
    while (pages.at(-1).next !== null) pages.push(await read(pages.at(-1).next));
    expect(Math.max(...pages.map(({ changes }) => changes.length))).toBeLessThanOrEqual(limit);
    return pages.flatMap(({ changes }) => changes.map(({ change_id }) => change_id));
  };
  expect(await collect((cursor) => review.scan({ ids: ids.slice(3), limit, cursor }))).toHaveLength(2);
  const found = await collect((cursor) => review.scan({ limit, cursor }));
  expect(new Set(found).size).toBe(11);
  expect(await collect((cursor) => review.scan({ capture: true, limit, cursor }))).toEqual(found);
  expect(await collect((cursor) => review.list({ limit, cursor }))).toEqual(found);
});

test("another process's writes are never taken for outside changes", async () => {
  const { storePaths, review, id } = await reviewed();
  const calls = Array.from({ length: 60 }, (_, n) =>
    n % 2 ? ["edit", id, { body: `Take ${n}.` }] : ["remember", { body: `Fact ${n}.` }],
  );
  let isWriting = true;
  const ended = startClient(storePaths, calls).ended.finally(() => (isWriting = false));
  while (isWriting) {
    expect((await review.scan()).changes).toEqual([]);
    await new Promise(setImmediate);
  }
  expect((await ended).answers.filter(({ code }) => code)).toEqual([]);
});
