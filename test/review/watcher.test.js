import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { StoreLock } from "../../src/store/write/lock.ts";
import { rowsOf, runClient, storeWith } from "../store/support.js";
import { writeFiles } from "../support/sandbox.js";
import { reviewed, rewrite } from "./support.js";

const QUICK = { settleMs: 40, pollMs: 40 };
const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });
const reasonsOf = async (review) => (await review.list()).changes.map(({ reason }) => reason);

/** Lets a test see Node's own watchers, or stand in for the call that makes them. */
function spyOnWatch() {
  const spy = vi.spyOn(fs, "watch");
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

test("it captures what changed before it began, then edits and files in new folders, and releases what is put back", async () => {
  const { storePaths, store, review, otherId, file, bytes } = await reviewed();
  fs.rmSync((await store.show(otherId)).file);
  const watcher = await review.watch({ settleMs: 40 });
  await until(() => watcher.status().captured === 1);
  rewrite(file, "wade", "nest");
  await until(() => watcher.status().captured === 2);
  writeFiles(storePaths.root, { "memories/fixes/ab/a.md": "A" });
  await until(() => watcher.status().captured === 3);
  writeFiles(storePaths.root, { "memories/fixes/ab/b.md": "B" });
  await until(() => watcher.status().captured === 4);
  expect(await reasonsOf(review)).toEqual(["deleted", "edited", "new", "new"]);
  fs.writeFileSync(file, bytes);
  await until(async () => (await reasonsOf(review)).join() === "deleted,new,new");
  expect(watcher.status()).toMatchObject({ mode: "native", fallback_reason: null, settling: 0, error: null });
});

test("Kedge's own writes, here or in another process, are never captured", async () => {
  const { storePaths, store, review, id, otherId } = await reviewed();
  const watcher = await review.watch({ settleMs: 1 });
  const edits = Array.from({ length: 20 }, (_, n) => [
    "edit",
    otherId,
    { body: `Take ${n}.`, kind: n % 2 ? "fact" : "fix" },
  ]);
  const other = runClient(storePaths, edits);
  for (let n = 0; n < 20; n++) await store.edit(id, { body: `Draft ${n}.` });
  await other;
  await store.purge(id, { reason: "Done." });
  writeFiles(storePaths.root, { "memories/last.md": "Last." });
  await until(() => watcher.status().captured > 0);
  expect(await reasonsOf(review)).toEqual(["new"]);
});

test("a save in progress is seen, and left alone until it has ended", async () => {
  const { review, file, bytes } = await reviewed();
  const watcher = await review.watch({ settleMs: 2000 });
  fs.renameSync(file, `${file}~`);
  await until(() => watcher.status().settling === 1);
  const handle = fs.openSync(file, "wx");
  // Longer in all than a file has to stay still.
  for (const line of `${bytes}One.\nTwo.\n`.split(/(?<=\n)/)) {
    fs.writeSync(handle, line);
    await sleep(130);
  }
  fs.closeSync(handle);
  expect(watcher.status().captured).toBe(0);
  await until(() => watcher.status().captured === 1);
  const [{ change_id }] = (await review.list({ all: true })).changes;
  expect(await review.preview(change_id)).toMatchObject({ written_since: false, differences: [{ field: "body" }] });
});

test.for(["at the start", "later"])("when native events fail %s, it says why and polls", async (when) => {
  const { storePaths, review, file } = await reviewed();
  const spy = spyOnWatch();
  const failure = new Error("ENOSPC: System limit for number of file watchers reached");
  if (when === "at the start") {
    spy.mockImplementation(() => {
      throw failure;
    });
  }
  const watcher = await review.watch(QUICK);
  await until(() => watcher.status().scans > 0);
  if (when === "later") spy.mock.results[0].value.emit("error", failure);
  rewrite(file, "wade", "nest");
  await until(() => watcher.status().captured === 1);
  expect(watcher.status()).toMatchObject({ mode: "polling", fallback_reason: expect.stringContaining("ENOSPC") });
  expect(storePaths.log()).toContain("ENOSPC");
});

test("its status counts incomplete pages, and names what it cannot look at for as long as that lasts", async () => {
  const { storePaths, store } = await storeWith(...Array.from({ length: 1001 }, (_, n) => `Fact ${n}.`));
  const link = join(storePaths.root, "memories/synced");
  fs.symlinkSync(storePaths.dir, link);
  const watcher = await store.review().watch(QUICK);
  await until(() => watcher.status().scans === 2);
  expect(watcher.status()).toMatchObject({ incomplete_pages: 1, unavailable: [{ path: "memories/synced" }] });
  fs.rmSync(link);
  await until(() => watcher.status().unavailable.length === 0);
});

test("closing ends the scan in progress, nothing starts after it, and only then may another watch", async () => {
  const { storePaths, store, review, file } = await reviewed();
  const watcher = await review.watch(QUICK);
  await expect((await storePaths.open()).review().watch()).rejects.toMatchObject({ code: "LOCKED" });
  const lock = await StoreLock.take(storePaths, 1000);
  rewrite(file, "wade", "nest");
  await until(() => watcher.status().settling === 1);
  // It has now taken the file up, and waits for the lock.
  await until(() => watcher.status().settling === 0);
  await watcher.close();
  const last = watcher.status();
  lock.release();
  rewrite(file, "nest", "fish");
  await sleep(5 * QUICK.settleMs);
  expect(watcher.status()).toEqual({ ...last, mode: "stopped", captured: 0 });
  expect(rowsOf(storePaths)).toHaveLength(2);

  const next = await review.watch(QUICK);
  await store.close();
  expect(next.status().mode).toBe("stopped");
});
