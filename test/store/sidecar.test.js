import { expect, test } from "vitest";
import { sha256Hex } from "../../src/platform/hash.ts";
import { writeFiles } from "../support/sandbox.js";
import { appendForeign, rowsOf, storeWith } from "./support.js";

const A = "meta/a.md";
const META = `${A}.meta.json`;
const metaOf = (body) => ({ id: "a", kind: "fact", actor: "me", ts_ns: 1.7e18, extra: { body_hash: sha256Hex(body) } });
const put = (path, content) => ({ op: "put", path, content });
const pair = (body) => [put(META, JSON.stringify(metaOf(body))), put(A, body)];
const move = (path) => ({ op: "move", path, to: path.replace("meta/", "company/") });

async function storeWithPair() {
  const made = await storeWith();
  await made.store.apply(pair("one"));
  return made;
}

test("a file is read with its sidecar, and the two change together", async () => {
  const { store } = await storeWithPair();
  expect(await store.readFile(A)).toEqual({ content: "one", hash: sha256Hex("one"), meta: metaOf("one") });
  await store.apply(pair("two"));
  await store.apply([move(A), move(META)]);
  expect(await store.readFile("company/a.md")).toMatchObject({ content: "two", meta: metaOf("two") });
  await store.apply([{ op: "tombstone", path: move(META).to }]);
  expect(await store.readFile("company/a.md")).toEqual({ content: "two", hash: sha256Hex("two") });
});

test("a batch that leaves the two in disagreement is refused", async () => {
  const { storePaths, store } = await storeWithPair();
  const { id } = await store.remember({ body: "Otters hold hands." });
  const { path } = rowsOf(storePaths).find(({ extra }) => extra.id === id);
  for (const [operation, cause] of [
    [put(A, "two"), "body_hash"],
    [pair("two")[0], "body_hash"],
    [put(META, "{"), "not valid JSON"],
    [put(META, JSON.stringify({ ...metaOf("one"), id: undefined })), '"id" is missing'],
    [move(A), "would be missing"],
    [move(META), "would be missing"],
    [{ op: "tombstone", path: A }, "would be missing"],
    [put(`${path}.meta.json`, JSON.stringify(metaOf("one"))), "front matter"],
  ]) {
    await expect(store.apply([operation])).rejects.toThrow(cause);
  }
  expect(rowsOf(storePaths)).toHaveLength(3);
});

test("a file is withheld when its sidecar was edited, or holds another hash", async () => {
  const { storePaths, store } = await storeWithPair();
  const wrong = JSON.stringify(metaOf("two"));
  writeFiles(storePaths.root, { [META]: wrong });
  await expect(store.readFile(A)).rejects.toMatchObject({ code: "OUTSIDE_EDIT" });
  appendForeign(storePaths, { op: "put", path: META, content_sha256: sha256Hex(wrong) });
  await store.acceptLedger();
  await expect(store.readFile(A)).rejects.toThrow("body_hash");
});
