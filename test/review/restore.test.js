import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bodiesOf, failedChecks, fingerprint, idsFound, runSql, storeWith } from "../store/support.js";
import { filesHolding, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { HERONS, OTTERS, reviewed, rewrite } from "./support.js";

test("one act restores every changed file, quarantined or not, and keeps what it replaces", async () => {
  const { storePaths, store, ids } = await storeWith(...Array.from({ length: 40 }, (_, n) => `Heron ${n} wades.`));
  const files = await Promise.all(ids.map(async (id) => (await store.show(id)).file));
  await store.forget(ids[5]);
  const before = fingerprint(join(storePaths.root, "memories"));
  for (const file of files) rewrite(file, /\n/g, "\r\n");
  for (const at of [0, 39]) rewrite(files[at], /$/, "A zebra.");
  for (const at of [1, 38]) rmSync(files[at]);
  for (const at of [2, 37]) rewrite(files[at], /$/, `Use ${githubToken()}`);
  const review = store.review();
  await review.scan({ ids: ids.slice(0, 20), capture: true });

  const damaged = fingerprint(storePaths.root);
  expect((await review.restore({ all: true }, { dryRun: true })).restored).toHaveLength(40);
  expect(fingerprint(storePaths.root)).toEqual(damaged);
  expect(await review.restore({ reason: "deleted" })).toMatchObject({ restored: [{ id: ids[1] }, { id: ids[38] }] });
  expect(await review.restore({ all: true })).toMatchObject({ restored: { length: 38 }, left: [] });
  expect(fingerprint(join(storePaths.root, "memories"))).toEqual(before);
  expect(await bodiesOf(store)).toHaveLength(39);
  expect(filesHolding(join(storePaths.root, "conflicts"), "zebra")).toHaveLength(2);
  expect(filesHolding(storePaths.dir, githubToken())).toEqual([]);
  expect(await failedChecks(store)).toEqual([]);
  expect(await review.restore({ ids })).toEqual({ restored: [], left: [] });
});

test("what cannot be restored is named and untouched, and does not hold up the rest", async () => {
  const { storePaths, store, review, id, otherId, file, capture } = await reviewed();
  writeFiles(storePaths.root, { "memories/facts/a.md": "Planted." });
  await capture();
  writeFiles(storePaths.root, { "memories/facts/b.md": "Planted too." });
  const other = await store.show(otherId);
  rewrite(file, "wade", "nest");
  rewrite(other.file, /$/, "Fast.");
  runSql(storePaths.revisions, `DELETE FROM revisions WHERE hash = '${other.hash}'`);
  const { restored, left } = await review.restore({ all: true });
  expect(restored).toMatchObject([{ id }]);
  expect(left.map(({ name }) => name).sort()).toEqual(["a.md", "b.md", `${otherId}.md`]);
  expect(readFileSync(other.file, "utf8")).toContain("Fast.");
  for (const input of [{}, { ids: [id], all: true }, { reason: "new" }])
    await expect(review.restore(input)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  await expect(review.restore({ ids: ["chg-0000000000000000"] })).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test.for([false, true])("a change is restored after its file was saved again (captured: %s)", async (isCaptured) => {
  const { storePaths, review, file, bytes, capture } = await reviewed();
  rewrite(file, "wade", "nest");
  const [{ change_id }] = await capture();
  writeFileSync(file, String(bytes).replace("wade", "fish"));
  if (isCaptured) await capture();
  const authorize = ({ action }) => action !== "restore";
  await expect(review.restore({ ids: [change_id] }, { authorize })).rejects.toMatchObject({ code: "OWNER_ONLY" });
  await review.restore({ ids: [change_id] });
  expect([readFileSync(file), (await review.list()).changes]).toEqual([bytes, []]);
  for (const text of ["Herons nest", "Herons fish"]) expect(filesHolding(storePaths.root, text)).toHaveLength(1);
});

test("a preview made during a conflict holds once the other file is moved away", async () => {
  const { review, file, bytes, capture, restore } = await reviewed();
  rewrite(file, "wade", "nest");
  const [{ change_id }] = await capture();
  writeFileSync(file, "Another.");
  const seen = await review.preview(change_id);
  rmSync(file);
  await restore(seen);
  expect(readFileSync(file)).toEqual(bytes);
});

test.for(["in its place", "in quarantine"])("a scan releases a file that is identical again %s", async (where) => {
  const { store, review, id, file, bytes, preview, held } = await reviewed();
  rewrite(file, /\n/g, "\r\n");
  const seen = await preview();
  writeFileSync(where === "in its place" ? file : held(seen), bytes);
  await review.scan({}, { dryRun: true });
  expect(await bodiesOf(store)).toEqual([OTTERS]);
  await review.scan();
  expect(await bodiesOf(store)).toEqual([HERONS.body, OTTERS]);
  expect([await idsFound(store, "estuary"), existsSync(held(seen))]).toEqual([[id], true]);
  expect((await review.list({ all: true })).changes).toMatchObject([{ status: "restored" }]);
});
