import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { IS_WINDOWS, offWindows } from "../support/environment.js";
import { readFiles, writeFiles } from "../support/sandbox.js";
import { fingerprint, idsFound, rowsOf, storeWith } from "./support.js";

const A = "meta/a.md";
const B = "meta/b.md";
const put = (path, content = "two") => ({ op: "put", path, content });
const putIf = (path, expected) => ({ op: "put_if", path, content: "two", expected });
const move = (path, to) => ({ op: "move", path, to });
const tombstone = (path) => ({ op: "tombstone", path });

async function storeWithA() {
  const made = await storeWith();
  await made.store.apply([put(A, "one")]);
  return made;
}

test.each([
  { name: "put", batch: [put(B)], a: "one", b: "two" },
  { name: "put over a file", batch: [put(A)], a: "two" },
  { name: "put-if with the hash", batch: [putIf(A, sha256Hex("one"))], a: "two" },
  { name: "put-if where there is none", batch: [putIf(B, null)], a: "one", b: "two" },
  { name: "put-if after a tombstone", batch: [tombstone(A), putIf(A, null)], a: "two" },
  { name: "move", batch: [move(A, B)], b: "one" },
  { name: "tombstone", batch: [tombstone(A)] },
  { name: "move of a tombstone", batch: [tombstone(A), move(A, B)] },
  { name: "move and refill", batch: [move(A, B), put(A)], a: "two", b: "one" },
  { name: "swap", batch: [put(B), move(A, "meta/t.md"), move(B, A), move("meta/t.md", B)], a: "two", b: "one" },
])("$name gives the same files singly and as a batch", async ({ batch, a, b }) => {
  for (const calls of [[batch], batch.map((operation) => [operation])]) {
    const { store } = await storeWithA();
    for (const operations of calls) await store.apply(operations);
    expect([(await store.readFile(A))?.content, (await store.readFile(B))?.content]).toEqual([a, b]);
    expect(await store.verify()).toMatchObject({ rows: 1 + batch.length });
  }
});

test("rows have the format's shapes, and a tombstone leaves its file", async () => {
  const { storePaths, store } = await storeWithA();
  await store.apply([put(A), move(A, B), { ...tombstone(B), reason: "old" }]);
  const content_sha256 = sha256Hex("two");
  expect(rowsOf(storePaths).slice(1)).toMatchObject([
    { op: "put", path: A, content_sha256, extra: { kind: "unknown", before_sha256: sha256Hex("one") } },
    { op: "move", path: A, content_sha256, extra: { to: B } },
    { op: "delete", path: B, content_sha256, extra: { mode: "tombstone", reason: "old" } },
  ]);
  expect(readdirSync(join(storePaths.root, "meta"))).toEqual(["b.md"]);
});

test.each([
  { path: A, expected: sha256Hex("other"), actual: sha256Hex("one") },
  { path: A, expected: null, actual: sha256Hex("one") },
  { path: B, expected: sha256Hex("one"), actual: "<absent>" },
])("a failed put-if writes only its own row: $path, $expected", async ({ path, expected, actual }) => {
  const { storePaths, store } = await storeWithA();
  const batch = [put("meta/c.md"), putIf(path, expected)];
  await expect(store.apply(batch, { dryRun: true })).rejects.toMatchObject({ code: "PRECONDITION_FAILED" });
  await expect(store.apply(batch)).rejects.toMatchObject({ code: "PRECONDITION_FAILED" });
  expect(rowsOf(storePaths).slice(1)).toMatchObject([
    { op: "memory.precondition_failed", path, extra: { expected, actual } },
  ]);
  expect(readFiles(join(storePaths.root, "meta"))).toEqual({ "a.md": Buffer.from("one") });
});

test.each([
  [move("meta/none.md", "meta/c.md"), "NOT_FOUND"],
  [tombstone("meta/none.md"), "NOT_FOUND"],
  [move(A, B), "CONFLICT"],
  [move(A, A), "CONFLICT"],
  [put("meta/c.md", ""), "INVALID_INPUT"],
  [put("meta/c.md", "é".repeat(600_000)), "TOO_LARGE"],
  ...["../x.md", "/x.md", "meta/../x.md", "meta//x.md", "audit/x.md", "manifest.json", "meta/x.txt", `${B}/x.md`].map(
    (path) => [put(path), "INVALID_INPUT"],
  ),
])("one bad operation refuses its whole batch (%#)", async (operation, code) => {
  const { storePaths, store } = await storeWithA();
  await expect(store.apply([put(B), operation])).rejects.toMatchObject({ code });
  expect(rowsOf(storePaths)).toHaveLength(1);
  expect(existsSync(join(storePaths.root, B))).toBe(false);
});

test("a put is refused where an unknown file or a linked folder is in its way", async () => {
  const { storePaths, store } = await storeWithA();
  writeFiles(storePaths.root, { [B]: "mine", "member/a": "not a folder" });
  mkdirSync(join(storePaths.dir, "outside"));
  if (!IS_WINDOWS) symlinkSync(join(storePaths.dir, "outside"), join(storePaths.root, "company"));
  for (const path of [B, ...offWindows("company/x.md"), "member/a/x.md", "member/a/deep/x.md"]) {
    await expect(store.apply([put(path)])).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
  }
  expect(readFileSync(join(storePaths.root, B), "utf8")).toBe("mine");
  expect(readdirSync(join(storePaths.dir, "outside"))).toEqual([]);
});

test("a memory's file can be moved but not overwritten, and only by the owner", async () => {
  const { storePaths, store, ids } = await storeWith("Otters hold hands.");
  const [{ path }] = rowsOf(storePaths);
  const agent = await storePaths.open({ agent: "codex" });
  await expect(agent.apply([move(path, A)])).rejects.toMatchObject({ code: "OWNER_ONLY" });
  await expect(store.apply([put(path)])).rejects.toMatchObject({ code: "CONFLICT" });
  await store.apply([move(path, A)]);
  expect(await idsFound(store, "otters")).toEqual(ids);
});

test("a dry run answers as the write would, and changes no byte", async () => {
  const { storePaths, store } = await storeWithA();
  const before = fingerprint(storePaths.dir);
  const planned = await store.apply([put(B), tombstone(A)], { dryRun: true });
  expect(fingerprint(storePaths.dir)).toEqual(before);
  expect(await store.apply([put(B), tombstone(A)])).toEqual(planned);
});
