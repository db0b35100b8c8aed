import { randomBytes } from "node:crypto";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decrypt, encrypt } from "../../src/platform/cipher.ts";
import { IS_WINDOWS } from "../support/environment.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { tracesOf } from "../support/traces.js";
import { failedChecks, fingerprint, idsFound, refusalOf, storeWith } from "./support.js";

const WORDS = ["Quorvandelix", "Zhembrotask", "Vilnoquarth", "Oxtrapundel"];
const SECRET = {
  body: `The buyer is ${WORDS[0]}.`,
  title: `Sale to ${WORDS[1]}`,
  tags: [WORDS[2]],
  classification: "restricted",
};

test("no revision of a restricted memory is on disk in plain text, or found by search", async () => {
  const { storePaths, store } = await storeWith();
  const before = fingerprint(storePaths.dir);
  await store.remember(SECRET, { dryRun: true });
  expect(fingerprint(storePaths.dir)).toEqual(before);

  const { id } = await store.remember(SECRET);
  expect(await store.remember({ body: SECRET.body })).toMatchObject({ id, outcome: "unchanged" });
  await store.edit(id, { body: `The buyer is ${WORDS[3]}.` });
  await store.undo(id);
  expect(await store.show(id)).toMatchObject(SECRET);
  expect((await store.history(id))[1].memory.body).toContain(WORDS[3]);
  expect(await store.list()).toMatchObject([SECRET]);

  writeFiles(storePaths.state, { "settings.json": '{"review":"all"}' });
  const agent = await storePaths.open({ agent: "codex" });
  await agent.edit(id, { body: `The buyer may be ${WORDS[3]}.` });
  expect(await agent.list()).toMatchObject([{ title: "(restricted)", body: "", tags: [] }]);
  expect(await agent.show(id)).toMatchObject(SECRET);

  expect(await failedChecks(store)).toEqual([]);
  await agent.close();
  await store.close();
  rmSync(join(storePaths.root, "index"), { recursive: true });
  expect(await idsFound(await storePaths.open(), `buyer restricted cipher ${WORDS[0]}`)).toEqual([]);
  expect(tracesOf(storePaths.dir, ...WORDS)).toEqual([]);
  if (!IS_WINDOWS) expect(statSync(join(storePaths.keys, "restricted.key")).mode & 0o777).toBe(0o600);
});

test.for([
  { state: "missing", lose: (file) => rmSync(file) },
  { state: "another", lose: (file) => writeFileSync(file, randomBytes(32)) },
  { state: "cut short", lose: (file) => writeFileSync(file, "x") },
])("with a key that is $state, the error names it and the rest of the store works", async ({ lose }) => {
  const { storePaths, store } = await storeWith("Deploys run on Fridays.");
  const [{ id }, doomed] = await store.rememberAll([SECRET, { ...SECRET, body: "Another." }]);
  const file = join(storePaths.keys, "restricted.key");
  const key = readFileSync(file);
  lose(file);
  for (const attempt of [store.show(id), store.edit(id, { tags: [] }), store.remember({ ...SECRET, body: "New." })]) {
    expect(await refusalOf(attempt)).toMatchObject({ code: "KEY_MISSING", message: expect.stringContaining(file) });
  }
  expect(await store.list()).toHaveLength(3);
  expect(await store.remember({ body: "Plain." })).toMatchObject({ outcome: "created" });
  await store.purge(doomed.id, { reason: "The key is lost." });
  writeFileSync(file, key);
  expect(await store.show(id)).toMatchObject(SECRET);
});

test("what is already stored in plain text, or is to be shared, cannot be restricted", async () => {
  const { store, ids } = await storeWith(SECRET.body);
  expect(await refusalOf(store.remember(SECRET))).toMatchObject({ code: "CONFLICT" });
  await store.purge(ids[0], { reason: "To restrict it." });
  expect((await refusalOf(store.remember({ ...SECRET, share: true }))).message).toContain("cannot be shared");
  expect(await store.remember(SECRET)).toMatchObject({ outcome: "created" });
});

test("the command and import restrict a memory, and no hook injects it", async () => {
  const box = createSandbox();
  const { id } = box.json(["remember", SECRET.body, "--kind", "preference", "--classification", "restricted"]);
  const input = JSON.stringify({ ...SECRET, body: WORDS[3] });
  expect(box.json(["import", "-"], { input })).toMatchObject({ imported: 1 });
  box.json(["remember", "Deploys run on Fridays.", "--kind", "preference"]);
  const { context } = box.hook({ hook_event_name: "SessionStart", source: "startup" });
  expect(context).toContain("Fridays");
  expect(context).not.toContain(id);
  expect(box.json(["show", id]).memory).toMatchObject({ body: SECRET.body, classification: "restricted" });
  expect(tracesOf(box.kedgeHome, ...WORDS)).toEqual([]);
});

test("ciphertext opens only unchanged, with its key and its context", () => {
  const [key, plain] = [randomBytes(32), Buffer.from("Hello")];
  const sealed = encrypt(key, plain, "here");
  expect(decrypt(key, sealed, "here")).toEqual(plain);
  expect(encrypt(key, plain, "here")).not.toEqual(sealed);
  expect(decrypt(key, sealed, "there")).toBeUndefined();
  for (const at of sealed.keys()) {
    const changed = sealed.map((byte, index) => byte ^ (index === at));
    expect(decrypt(key, changed, "here")).toBeUndefined();
  }
});
