import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { checkProof, verifyStore } from "../../src/index.ts";
import { listSegments } from "../../src/ledger/segments.ts";
import { verifyInPython } from "../support/python-verifier.js";
import { alter, bodiesOf, fingerprint, idsFound, runClient, storeWith } from "./support.js";

const BODIES = ["Herons wait.", "Otters swim."];

test.each([false, true])(
  "after consolidating with compact: %s, everything still reads and verifies",
  async (compact) => {
    const { storePaths, store, ids } = await storeWith(...BODIES);
    for (const body of ["Herons fly.", "Herons nest.", "Herons fish."]) {
      await store.consolidate({ compact });
      await store.edit(ids[0], { body });
    }
    const result = await store.consolidate({ compact });
    expect(result).toMatchObject({ rows: 9, signed: true, compacted: compact ? [result.sealed] : [] });
    expect(result.warnings.join()).toMatch(compact ? /memory-append\.mjs/ : /^$/);
    expect(listSegments(storePaths.root).map((name) => name.endsWith(".zst"))).toEqual([
      ...Array(4).fill(compact),
      false,
    ]);
    for (let turn = 0; turn < 2; turn++) {
      expect(await idsFound(store, "otters")).toEqual([ids[1]]);
      expect((await store.history(ids[0])).map(({ seq }) => seq)).toEqual([1, 4, 6, 8]);
      rmSync(dirname(storePaths.index), { recursive: true });
    }
    const sound = { rows: 9, root_hash: result.root_hash, tree_heads: 4, signatures_checked: 4 };
    expect(await store.verify()).toMatchObject({ ...sound, foreign_rows: [] });
    if (!compact)
      expect(verifyInPython(storePaths.root, "--key", result.public_key)).toMatchObject({ status: 0, ...sound });
    expect((await store.doctor()).state).toBe("READY");
    const seed = readFileSync(join(storePaths.keys, "signing.key"));
    expect(
      Object.keys(fingerprint(storePaths.root)).filter((path) =>
        readFileSync(join(storePaths.root, path)).includes(seed),
      ),
    ).toEqual([]);
  },
);

test("a dry run changes nothing and foretells the run, and a second run has nothing to do", async () => {
  const { storePaths, store } = await storeWith(...BODIES);
  const before = fingerprint(storePaths.dir);
  const { rows, sealed, signed, compacted } = await store.consolidate({ compact: true, dryRun: true });
  expect(fingerprint(storePaths.dir)).toEqual(before);
  const done = await store.consolidate({ compact: true });
  expect(done).toMatchObject({ rows, sealed, signed, compacted });
  const after = fingerprint(storePaths.root);
  expect(await store.consolidate({ compact: true })).toEqual({ ...done, sealed: null, signed: false, compacted: [] });
  expect(fingerprint(storePaths.root)).toEqual(after);
});

test("an empty ledger is left empty", async () => {
  const { store } = await storeWith();
  expect(await store.consolidate()).toMatchObject({ rows: 0, sealed: null, tree_head: null });
});

test("a damaged ledger is neither sealed nor signed, and an agent may not compact", async () => {
  const { storePaths, store } = await storeWith(...BODIES);
  const agent = await storePaths.open({ agent: "codex" });
  await expect(agent.consolidate({ compact: true })).rejects.toMatchObject({ code: "OWNER_ONLY" });
  alter(storePaths.ledger, (bytes) => bytes.fill(0, 60, 61));
  const before = readdirSync(join(storePaths.root, "audit"));
  await expect(store.consolidate()).rejects.toMatchObject({ code: "LEDGER_DAMAGED" });
  expect(readdirSync(join(storePaths.root, "audit"))).toEqual(before);
});

test.each([
  "renameSync current.binlog",
  "fsyncSync audit",
  "half current.binlog",
  "renameSync peaks.bin.tmp",
  "half sth.tmp",
  "fsyncSync sth",
  "renameSync compact.tmp",
  `rmSync ${new Date().toISOString().slice(0, 7)}.binlog`,
])("killed at %s, the store is sound and the next run finishes", async (killAt) => {
  const { storePaths, store } = await storeWith(...BODIES);
  expect(await runClient(storePaths, [["consolidate", { compact: true }]], { killAt })).toMatchObject({ killed: true });
  expect(await store.verify()).toMatchObject({ foreign_rows: [] });
  expect(await bodiesOf(store)).toEqual(BODIES);
  await store.consolidate({ compact: true });
  expect(await store.verify()).toMatchObject({ rows: 3, tree_heads: 1, signatures_checked: 1 });
  expect(listSegments(storePaths.root)).toEqual([expect.stringMatching(/\.zst$/), "current.binlog"]);
  expect(await bodiesOf(store)).toEqual(BODIES);
});

const withField = (field, value) => (file) =>
  alter(file, (bytes) => JSON.stringify({ ...JSON.parse(bytes), [field]: value }));

test.each([
  { what: "root changed", damage: withField("root_hash", "0".repeat(64)) },
  { what: "size changed", damage: withField("tree_size", 2) },
  { what: "time changed", damage: withField("timestamp", "2020-01-01T00:00:00Z") },
  { what: "signer changed", damage: withField("signer", "0".repeat(16)) },
  { what: "signature changed", damage: withField("signature", Buffer.alloc(64, 1).toString("base64")) },
  { what: "text cut short", damage: (file) => alter(file, (bytes) => bytes.subarray(0, 50)) },
  { what: "file removed", damage: (file) => rmSync(file) },
])("a tree head with its $what fails both verifiers, until the owner accepts the store", async ({ damage }) => {
  const { storePaths, store } = await storeWith(...BODIES);
  const { tree_head, public_key } = await store.consolidate();
  damage(join(storePaths.root, tree_head));
  await expect(store.verify()).rejects.toMatchObject({ code: "TREE_HEAD_INVALID" });
  await expect(store.consolidate()).rejects.toMatchObject({ code: "TREE_HEAD_INVALID" });
  expect(verifyInPython(storePaths.root, "--key", public_key).status).toBe(4);
  await store.acceptLedger();
  expect(await store.verify()).toMatchObject({ rows: 3, signatures_checked: 0 });
});

test("a copy elsewhere is checked with the public key", async () => {
  const { storePaths, store } = await storeWith(...BODIES);
  const { public_key: key } = await store.consolidate();
  const copy = { ...storePaths.location, path: join(storePaths.dir, "copy") };
  cpSync(storePaths.root, copy.path, { recursive: true });
  expect(await verifyStore(copy)).toMatchObject({ tree_heads: 1, signatures_checked: 0 });
  expect(await verifyStore({ ...copy, key })).toMatchObject({ tree_heads: 1, signatures_checked: 1 });
  await expect(verifyStore({ ...copy, key: "ab".repeat(32) })).rejects.toMatchObject({ code: "TREE_HEAD_INVALID" });
  await expect(verifyStore({ ...copy, key: "abc" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("proofs hold against signed roots, across compacted segments", async () => {
  const { store } = await storeWith(...BODIES);
  const old = await store.consolidate({ compact: true });
  await store.rememberAll(["Voles hide.", "Newts swim.", "Owls hunt."].map((body) => ({ body })));
  const { root_hash: root } = await store.consolidate();
  const inclusion = await store.prove({ seq: 2 });
  expect(checkProof(inclusion, { root })).toBe(true);
  expect(checkProof(inclusion, { root: old.root_hash })).toBe(false);
  expect(checkProof({ ...inclusion, payload: inclusion.payload.replace("put", "get") }, { root })).toBe(false);
  expect(checkProof(await store.prove({ seq: 2, size: old.rows }), { root: old.root_hash })).toBe(true);
  const consistency = await store.prove({ from: old.rows });
  expect(checkProof(consistency, { root, oldRoot: old.root_hash })).toBe(true);
  expect(checkProof(consistency, { root, oldRoot: root })).toBe(false);
  await expect(store.prove({ seq: 8 })).rejects.toMatchObject({ code: "NOT_FOUND" });
  await expect(store.prove({ seq: 1, from: 1 })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});
