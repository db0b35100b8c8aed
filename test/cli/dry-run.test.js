import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { enqueue } from "../../src/capture/save/pending.ts";
import { openState } from "../../src/store/db/state.ts";
import { storePathsOf } from "../../src/store/home/store-paths.ts";
import { jsonLines, openIn } from "../api/support.js";
import { appendTo, snapshot } from "../append/support.js";
import { offWindows } from "../support/environment.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";

function expectUntouched(box, folder, args, fields, options) {
  const before = snapshot(folder);
  expect(box.json([...args, "--dry-run"], options), args[0]).toMatchObject({ ok: true, dry_run: true, ...fields });
  expect(snapshot(folder), args[0]).toEqual(before);
}

test("no dry run touches the store, even where its index is behind or gone", async () => {
  const box = createSandbox({ files: { "src/tax.js": "export function roundTax(cents) {\n  return cents;\n}\n" } });
  const store = await openIn(box);
  const { id } = await store.remember({ body: "Tax is rounded in src/tax.js." });
  await store.close();
  await appendTo({ location: { path: box.store, env: box.env } });
  const input = jsonLines({ body: "Mara owns billing." });
  const check = (args, fields) => expectUntouched(box, box.store, args, fields, { input });
  check(["remember", "`roundTax` takes cents."], { seq: 3 });
  check(["edit", id, "Tax is rounded once, in src/tax.js."], { seq: 3 });
  check(["confirm", id], { id });
  check(["forget", id], { seq: 3 });
  rmSync(join(box.store, "index"), { recursive: true });
  check(["undo", id], { seq: 3 });
  check(["import", "-"], { imported: 1 });
  check(["forget", id, "--purge", "--reason", "Private.", "--yes"], { id });
  check(["consolidate"], {});
  check(["accept"], { rows: 2 });
  check(["dream"], { diff_path: null });
  check(["transcript", "start", "talk", "--classification", "restricted"], { seq: 3 });
  box.json(["transcript", "start", "talk"]);
  box.json(["remember", "Note: tax is rounded in src/tax.js."]);
  box.json(["dream"]);
  check(["transcript", "append", "Hello."], { turn_seq: 0 });
  check(["transcript", "end"], { session_id: "talk" });
  check(["dream", "apply"], { applied: [expect.any(String)] });
  const { dream_id } = box.json(["dream", "apply"]);
  box.json(["transcript", "end"]);
  check(["undo", dream_id], { undone: [expect.any(String)] });
  check(["transcript", "purge-expired", "--retention-days", "0"], { purged: ["talk"] });
});

test.each([
  { index: "behind", change: (box) => appendTo({ location: { path: box.store, env: box.env } }), seq: 3 },
  ...offWindows({ index: "gone", change: (box) => rmSync(join(box.store, "index"), { recursive: true }), seq: 2 }),
])("a library dry run leaves an open store's index $index", async ({ change, seq }) => {
  const box = createSandbox();
  const store = await openIn(box);
  const { id } = await store.remember({ body: "Tax is rounded once." });
  await change(box);
  // Any reader of an open index marks its place in SQLite's shared memory.
  const files = () => Object.entries(snapshot(box.store)).filter(([name]) => !name.endsWith("-shm"));
  const before = files();
  expect(await store.remember({ body: "Mara owns billing." }, { dryRun: true })).toMatchObject({ seq });
  expect(await store.forget(id, {}, { dryRun: true })).toMatchObject({ seq });
  expect(await store.consolidate({ dryRun: true })).toMatchObject({ rows: seq });
  expect(files()).toEqual(before);
  expect(await store.remember({ body: "Mara owns billing." })).toMatchObject({ seq });
});

test("a dry run on a store that the real command would make makes none", () => {
  const box = createSandbox({ init: false });
  expectUntouched(box, box.root, ["remember", "Mara owns billing.", "--store", "new"], { seq: 1 });
});

test("init and uninstall name the files that they then change", () => {
  const box = createSandbox({ init: false });
  writeFiles(box.home, { ".claude/settings.json": "{}\n" });
  const settings = join(box.home, ".claude", "settings.json");
  const clients = [{ name: "claude", files: expect.arrayContaining([settings]) }];
  expectUntouched(box, box.root, ["init", "--host", "claude"], { clients });
  box.run(["init", "--host", "claude"]);
  expect(readFileSync(settings, "utf8")).toContain("hook");
  expectUntouched(box, box.root, ["uninstall"], { clients });
});

test("refresh counts the capture that it would save, and leaves it waiting", async () => {
  const box = createSandbox();
  const state = openState(storePathsOf(box.kedgeHome, box.store), () => {}, 0);
  const finding = { agent: "claude", session: "s1", top: box.repo, type: "note", kind: "fact", key: "note", tags: [] };
  enqueue({ engine: { refuseDenied() {} }, state }, [{ ...finding, body: "Mara owns billing." }]);
  state.close();
  expectUntouched(box, box.root, ["refresh"], { would_capture: 1 });
  box.run(["refresh"]);
  expect(await (await openIn(box)).inbox()).toHaveLength(1);
});

test("a read-only store refuses a real write", async () => {
  const store = await openIn(createSandbox(), { readOnly: true });
  await expect(store.remember({ body: "Mara owns billing." })).rejects.toMatchObject({ code: "READ_ONLY" });
});
