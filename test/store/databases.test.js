import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { alter, bodiesOf, idsFound, runClient, storeWith } from "./support.js";

const PAGE = 4096;
const garbage = (from) => (file) => alter(file, (bytes) => bytes.fill("garbage!", from));

/** One memory of each status, so that a rebuild has something to get wrong. */
async function storeWithHistory() {
  const { storePaths, store, ids } = await storeWith("Otters swim.", "Otters fly.", "Otters bark.");
  await store.edit(ids[0], { body: "Otters dive.", kind: "fix" });
  await store.forget(ids[1]);
  await store.remember({ body: "Otters squeak.", supersedes: ids[2] });
  const snapshot = async (opened) => ({
    found: await idsFound(opened, "otters"),
    all: await opened.list({ all: true }),
    history: await opened.history(ids[0]),
  });
  return { storePaths, store, ids, snapshot, expected: await snapshot(store) };
}

const INDEX_LOSSES = {
  "deleted with its folder": (file) => rmSync(dirname(file), { recursive: true }),
  "deleted alone": (file) => rmSync(file),
  garbage: garbage(0),
  "garbage after its first page": garbage(PAGE),
  "cut short": (file) => truncateSync(file, 3 * PAGE),
};

test.each(
  Object.keys(INDEX_LOSSES).flatMap((loss) => [
    [loss, "closed"],
    [loss, "open"],
  ]),
)("an index that is %s while the store is %s is rebuilt", async (loss, state) => {
  const { storePaths, store, snapshot, expected } = await storeWithHistory();
  await store.close();
  const longLived = state === "open" ? await storePaths.open() : undefined;
  await longLived?.refresh();
  INDEX_LOSSES[loss](storePaths.index);
  const opened = longLived ?? (await storePaths.open());
  const { answers } = await runClient(storePaths, [["remember", { body: "Voles hide." }]]);
  await opened.undo(answers[0].id);
  const { all, ...rest } = await snapshot(opened);
  expect({ ...rest, all: all.slice(1) }).toEqual(expected);
});

test("garbage in any one page of the index changes no answer", async () => {
  const { storePaths, store, snapshot, expected } = await storeWithHistory();
  await store.close();
  const sound = readFileSync(storePaths.index);
  expect(sound.length).toBeGreaterThan(10 * PAGE);
  for (let start = 0; start < sound.length; start += PAGE) {
    writeFileSync(storePaths.index, Buffer.from(sound).fill("garbage!", start, start + PAGE));
    const opened = await storePaths.open();
    expect(await snapshot(opened), `at ${start}`).toEqual(expected);
    await opened.close();
  }
  expect(storePaths.log()).toContain("The index was unreadable");
});

test("an index from before the last writes, or from another store, is brought up to date", async () => {
  const other = await storeWith("Voles hide.");
  const { storePaths, store } = await storeWith("One.");
  await Promise.all([store.close(), other.store.close()]);
  const indexes = [readFileSync(storePaths.index), readFileSync(other.storePaths.index)];
  await runClient(storePaths, [["remember", { body: "Two." }]]);
  for (const index of indexes) {
    writeFileSync(storePaths.index, index);
    const opened = await storePaths.open();
    expect(await bodiesOf(opened)).toEqual(["One.", "Two."]);
    await opened.close();
  }
});

test("with the revisions deleted under an open store, the files carry on", async () => {
  const { storePaths, store, ids } = await storeWithHistory();
  rmSync(storePaths.revisions);
  rmSync(dirname(storePaths.index), { recursive: true });
  expect(await bodiesOf(store)).toEqual(["Otters dive.", "Otters squeak."]);
  await store.edit(ids[0], { body: "Otters float." });
  await store.undo(ids[0]);
  expect(await bodiesOf(store)).toEqual(["Otters dive.", "Otters squeak."]);
  await expect(store.undo(ids[0])).rejects.toMatchObject({ code: "STORE_DAMAGED" });
});

test("a memory whose file and revisions are both gone shows as lost, and can be forgotten", async () => {
  const { storePaths, store, ids } = await storeWith("Otters swim.");
  for (const path of [(await store.show(ids[0])).file, storePaths.revisions, storePaths.index]) rmSync(path);
  expect(await store.show(ids[0])).toMatchObject({ status: "quarantined", body: "" });
  expect(await store.forget(ids[0])).toMatchObject({ seq: 2 });
});

test.each([0, PAGE])("revisions that are garbage from byte %i stop only writes, until moved away", async (from) => {
  const { storePaths, store, expected } = await storeWithHistory();
  await store.close();
  garbage(from)(storePaths.revisions);
  rmSync(storePaths.index);
  const opened = await storePaths.open();
  const refusal = { code: "STORE_DAMAGED", message: expect.stringContaining(storePaths.revisions) };
  await expect(opened.remember({ body: "New." })).rejects.toMatchObject(refusal);
  expect(await opened.list({ all: true })).toEqual(expected.all);
  expect(await opened.verify()).toMatchObject({ rows: 8 });
  rmSync(storePaths.revisions);
  expect(await opened.remember({ body: "New." })).toMatchObject({ seq: 9 });
});
