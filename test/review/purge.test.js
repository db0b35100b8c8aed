import { linkSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bodiesOf, failedChecks, runSql } from "../store/support.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { tracesOf } from "../support/traces.js";
import { OTTERS, reviewed, rewrite } from "./support.js";

const [WORD, ADDED] = ["Quorvandelix", "Brimpethwaite"];
const MEMORY = { body: `The courier is called ${WORD}.` };
const REASON = { reason: "Personal data." };

test("a purge erases the memory's quarantined files, resolved or not, and new files that copy it", async () => {
  const { storePaths, store, review, id, file, bytes, capture, preview, restore } = await reviewed(MEMORY);
  rewrite(file, "courier", ADDED);
  await restore(await preview());
  rewrite(file, "courier", ADDED);
  writeFiles(storePaths.root, {
    "memories/copy.md": String(bytes).replaceAll("courier", ADDED),
    "memories/quote.md": MEMORY.body,
    "memories/z.md": "Unrelated.",
  });
  await capture();
  expect(tracesOf(storePaths.dir, ADDED)).toHaveLength(3);

  await store.purge(id, REASON);
  expect(tracesOf(storePaths.dir, WORD, ADDED)).toEqual([]);
  const { changes } = await review.list({ all: true });
  expect(changes.filter((change) => change.id).map(({ status }) => status)).toEqual(["restored", "purged"]);
  expect((await review.preview(changes.at(-1).change_id)).differences).toMatchObject([{ after: "Unrelated." }]);
  expect(await capture()).toEqual([]);
  expect(await failedChecks(store)).toEqual([]);
});

test.for([
  { unreadable: "garbage", make: (file) => writeFileSync(file, Buffer.from([0xff, 0, 1])) },
  { unreadable: "a folder", make: (file) => writeFiles(file, { "inner/a.md": WORD }) },
  { unreadable: "a link to a neighbour", make: (file, neighbour) => symlinkSync(neighbour, file) },
  { unreadable: "a hard link to a neighbour", make: (file, neighbour) => linkSync(neighbour, file) },
])("a memory with no revision left, whose file is $unreadable, is purged alone", async ({ make }) => {
  const { storePaths, store, review, id, otherId, file, capture } = await reviewed(MEMORY);
  const { hash } = await store.show(id);
  rmSync(file);
  make(file, (await store.show(otherId)).file);
  await capture();
  runSql(storePaths.revisions, `UPDATE revisions SET content = x'00' WHERE hash = '${hash}'`);
  await store.purge(id, REASON);
  expect(tracesOf(storePaths.dir, WORD)).toEqual([]);
  expect(await bodiesOf(store)).toEqual([OTTERS]);
  expect((await review.list()).changes).toEqual([]);
});

test("a purge spares another memory's quarantined file, and what lies behind a link", async () => {
  const { storePaths, store, review, id, otherId, file, capture } = await reviewed(MEMORY);
  const outside = join(scratchDir(), "mine.md");
  writeFileSync(outside, MEMORY.body);
  rmSync(file);
  symlinkSync(outside, file);
  rewrite((await store.show(otherId)).file, `\n${OTTERS}`, `\n${MEMORY.body}`);
  await capture();
  await store.purge(id, REASON);
  const [other] = (await review.list()).changes;
  expect(tracesOf(storePaths.dir, WORD)).toEqual([expect.stringContaining(other.change_id)]);
  expect(readFileSync(outside, "utf8")).toBe(MEMORY.body);
});

test("text that comes back at a purged memory's path is a stranger's file", async () => {
  const { store, id, file, bytes, capture } = await reviewed(MEMORY);
  await store.purge(id, REASON);
  writeFileSync(file, bytes);
  expect(await capture()).toMatchObject([{ id: null, reason: "new" }]);
  expect(await capture()).toEqual([]);
  expect(await failedChecks(store)).toEqual([]);
});
