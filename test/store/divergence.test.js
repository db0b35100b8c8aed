import { cpSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { verifyStore } from "../../src/index.ts";
import { publishTip } from "../../src/ledger/head.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { listSegments } from "../../src/ledger/segments.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { extendSamples } from "../../src/store/audit/chain-samples.ts";
import { flipByte, reframe } from "../ledger/support.js";
import { verifyInPython } from "../support/python-verifier.js";
import { scaled } from "../support/runs.js";
import { alter, bodiesOf, refusalOf, rowsOf, storeWith } from "./support.js";

const BODIES = Array.from({ length: 8 }, (_, n) => `Pond ${n} is deep.`);

function rechain(storePaths, choose) {
  const { bytes, tip } = sealRows(EMPTY_TIP, choose(rowsOf(storePaths)), 1n);
  alter(storePaths.ledger, () => bytes);
  return tip;
}
const rewrite = (choose) => (storePaths) => publishTip(storePaths.root, rechain(storePaths, choose));
const cutTo = (rows) => (storePaths) => truncateSync(storePaths.ledger, rowsOf(storePaths)[rows].offset);

function rollBack(storePaths) {
  cutTo(5)(storePaths);
  publishTip(storePaths.root, walkLedger(storePaths.root).tip);
}

test.each([
  { what: "every row chained anew", code: "LEDGER_REWRITTEN", change: rewrite((rows) => rows) },
  { what: "a row left out", code: "LEDGER_REWRITTEN", change: rewrite((rows) => rows.toSpliced(2, 1)) },
  { what: "one other row in place of all", code: "LEDGER_REWRITTEN", change: rewrite((rows) => rows.slice(-1)) },
  { what: "an earlier state", code: "LEDGER_ROLLED_BACK", change: rollBack },
  { what: "its last rows cut off", code: "LEDGER_TRUNCATED", change: cutTo(5) },
  { what: "every row cut off", code: "LEDGER_TRUNCATED", change: cutTo(0) },
  { what: "no segment", code: "LEDGER_TRUNCATED", change: (storePaths) => rmSync(storePaths.ledger) },
])("a ledger with $what is $code, until the owner accepts it", async ({ code, change }) => {
  const { storePaths, store } = await storeWith(...BODIES);
  change(storePaths);
  await expect(store.verify()).rejects.toMatchObject({ code, remedy: expect.stringContaining("kedge accept") });
  await expect(store.remember({ body: "New." })).rejects.toMatchObject({ code });
  const { rows } = await store.acceptLedger();
  await store.remember({ body: "New." });
  expect(await store.verify()).toMatchObject({ rows: rows + 1 });
});

test.each([
  { trail: "its commits", lay() {} },
  { trail: "an accept", lay: (store) => store.acceptLedger() },
])("a much shorter rewrite is no rollback, by the trail of $trail", async ({ lay }) => {
  const { storePaths, store } = await storeWith(...Array.from({ length: 70 }, (_, n) => `Pond ${n} is deep.`));
  await lay(store);
  rewrite((rows) => rows.slice(-1))(storePaths);
  await expect(store.verify()).rejects.toMatchObject({ code: "LEDGER_REWRITTEN" });
});

test("a cut inside a row names the row and the truncation", async () => {
  const { storePaths, store } = await storeWith(...BODIES);
  truncateSync(storePaths.ledger, rowsOf(storePaths)[5].offset + 40);
  await expect(store.verify()).rejects.toThrow(/^first bad ordinal 6: .*truncated/);
});

test("the witness's trail stays short, and keeps the latest rows", () => {
  const rows = Array.from({ length: 100_000 }, (_, n) => ({ seq: n + 1, chain: "" }));
  const trail = extendSamples([], rows).map(([seq]) => seq);
  expect(trail.length).toBeLessThan(160);
  expect(trail.slice(-15)).toEqual(rows.slice(-15).map(({ seq }) => seq));
});

test("without a witness, a signed head still shows a rewrite", async () => {
  const { storePaths, store } = await storeWith(...BODIES);
  const { sealed } = await store.consolidate();
  publishTip(
    storePaths.root,
    rechain(storePaths, (rows) => rows),
  );
  for (const file of [storePaths.witness, join(storePaths.root, "audit", sealed)]) rmSync(file);
  await expect(store.verify()).rejects.toMatchObject({ code: "LEDGER_REWRITTEN" });
  expect(verifyInPython(storePaths.root)).toMatchObject({
    status: 4,
    error: expect.stringContaining("signs other rows"),
  });
});

test("restoring a backup as docs/store.md says", async () => {
  const { storePaths, store } = await storeWith("Early.");
  await store.consolidate();
  const backup = join(storePaths.dir, "backup");
  cpSync(storePaths.root, backup, { recursive: true });
  await store.remember({ body: "Late." });
  await store.consolidate({ compact: true });
  await store.close();

  expect(await verifyStore({ ...storePaths.location, path: backup })).toMatchObject({ rows: 2 });
  renameSync(storePaths.root, `${storePaths.root}.old`);
  cpSync(backup, storePaths.root, { recursive: true });
  const restored = await storePaths.open();
  await expect(restored.verify()).rejects.toMatchObject({ code: "LEDGER_ROLLED_BACK" });
  expect(await restored.acceptLedger({ dryRun: true })).toMatchObject({ rows: 2, witnessed_rows: 4, set_aside: [] });
  await restored.acceptLedger();
  await restored.remember({ body: "New." });
  await restored.consolidate();
  expect(await restored.verify()).toMatchObject({ rows: 4, tree_heads: 2, signatures_checked: 2 });
  expect(await bodiesOf(restored)).toEqual(["Early.", "New."]);
});

/** A store with a sealed and a current segment, and the files that make up its ledger. */
async function sealedStore() {
  const { storePaths, store, ids } = await storeWith(...BODIES.slice(0, 3));
  await store.consolidate();
  await store.forget(ids[0], { reason: 'Zoë said "dry" 🌱' });
  const names = ["HEAD", "audit/mmr/peaks.bin", ...listSegments(storePaths.root).map((name) => `audit/${name}`)];
  return { storePaths, files: names.map((name) => join(storePaths.root, name)) };
}

async function forAnyByte(files, numRuns, check) {
  const place = fc.nat(files.length - 1).chain((index) => {
    const offset = fc.noBias(fc.nat(readFileSync(files[index]).length - 1));
    return fc.tuple(fc.constant(index), offset, fc.integer({ min: 1, max: 255 }));
  });
  const property = fc.asyncProperty(place, async ([index, offset, mask]) => {
    flipByte(files[index], offset, mask);
    try {
      await check();
    } finally {
      flipByte(files[index], offset, mask);
    }
  });
  await fc.assert(property, { seed: 20260101, numRuns: scaled(numRuns) });
}

test("verify notices any one changed byte, with no witness to help", async () => {
  const { storePaths, files } = await sealedStore();
  const elsewhere = { ...storePaths.location, home: join(storePaths.dir, "elsewhere") };
  await forAnyByte(files, 600, async () => expect((await refusalOf(verifyStore(elsewhere)))?.exitCode).toBe(4));
  expect(await verifyStore(elsewhere)).toMatchObject({ rows: 5, witnessed: false });
});

test("the Python verifier agrees with ours on a sound store, and on which row a changed byte is in", async () => {
  const { storePaths, files } = await sealedStore();
  const { rows, tip_chain, root_hash } = await verifyStore(storePaths.location);
  expect(verifyInPython(storePaths.root)).toMatchObject({ status: 0, rows, tip_chain, root_hash });
  const ordinal = (message) => /^first bad ordinal (\d+)/.exec(message)?.[1];
  await forAnyByte(files, 8, async () => {
    const { status, error } = verifyInPython(storePaths.root);
    expect([status, ordinal(error)]).toEqual([4, ordinal((await refusalOf(verifyStore(storePaths.location))).message)]);
  });
});

test("the Python verifier catches an edited row whose CRC was made to fit", async () => {
  const { storePaths } = await storeWith(BODIES[0]);
  writeFileSync(
    storePaths.ledger,
    reframe(readFileSync(storePaths.ledger), (text) => text.replace("put", "get")),
  );
  expect(verifyInPython(storePaths.root)).toMatchObject({
    status: 4,
    error: expect.stringMatching(/^first bad ordinal 1: the chain/),
  });
});
