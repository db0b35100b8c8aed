import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appendToStore, verifyStore } from "../../src/index.ts";
import { readPeaks } from "../../src/ledger/head.ts";
import { merkleRoot } from "../../src/ledger/merkle.ts";
import { parseRow } from "../../src/ledger/row.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { decompress } from "../../src/platform/zstd.ts";
import { createStorePaths } from "../store/support.js";
import { fixturePath } from "../support/fixtures.js";
import { verifyInPython } from "../support/python-verifier.js";
import { readFiles, scratchDir } from "../support/sandbox.js";

const fixture = (name) => fixturePath("fixtures", "brain-stores", name);
const { stores } = JSON.parse(readFileSync(fixture("expected.json")));

function unpack(name) {
  const dir = scratchDir();
  execFileSync("tar", ["-xzf", fixture(`${name}.tar.gz`), "-C", dir]);
  return join(dir, "store");
}

test.each([
  { name: "a-node-only" },
  { name: "b-python-full" },
  { name: "c-consolidated" },
  { name: "c2-pruned" },
  { name: "d-stray-dirs" },
  { name: "e-head-behind", problem: /^HEAD says 4/ },
  { name: "e2-head-and-peaks-behind", problem: /^HEAD says 4/ },
  { name: "f-torn-tail", problem: /^first bad ordinal 6:/ },
])("$name reads as CyberOS wrote it", ({ name, problem }) => {
  const expected = stores[name];
  const root = unpack(name);
  const ledger = [];
  const result = verifyLedger(root, ({ seq, tsNs, chain, payload }) => {
    const { op, path, actor } = parseRow(payload);
    ledger.push({ seq, op, path, actor, ts_ns: String(tsNs), chain });
  });
  expect(ledger).toEqual(expected.ledger);
  expect(result).toMatchObject({ rows: expected.rows, head: expected.head, tip: { chain: expected.tip_chain } });
  expect(result.problem?.message).toEqual(problem && expect.stringMatching(problem));
  expect(merkleRoot(result.tip)).toBe(expected.mmr_root);
  const published = readPeaks(root);
  expect(expected.peaks_bin).toMatchObject({ leaves: published.seq, root: merkleRoot(published) });
});

test.each([
  { name: "f-torn-tail", seq: stores["f-torn-tail"].rows + 1, atTail: true, reason: /cut short/ },
  { name: "g-altered-row", seq: stores["g-altered-row"].first_bad_seq, atTail: false, reason: /chain hash/ },
])("$name stops at row $seq", ({ name, seq, atTail, reason }) => {
  const { tip, damage } = walkLedger(unpack(name));
  expect(damage).toEqual({ seq, atTail, reason: expect.stringMatching(reason) });
  expect(tip.chain).toBe(stores[name].ledger[seq - 2]?.chain ?? EMPTY_TIP.chain);
});

test("appending a-node-only's inputs gives the same files and folders", async () => {
  const { root, location } = createStorePaths();
  for (const input of stores["a-node-only"].inputs) await appendToStore({ ...location, ...input });
  const written = unpack("a-node-only");
  expect(readFiles(root)).toEqual(readFiles(written));
  expect(readdirSync(root).sort()).toEqual(readdirSync(written).sort());
});

test.each(Object.keys(stores))("an append to %s follows its last row, unless one is bad", async (name) => {
  const { rows, tip_chain, first_bad_seq, trailing_bytes } = stores[name];
  const location = { ...createStorePaths().location, path: unpack(name) };
  const appending = appendToStore({ ...location, kind: "workflow_complete", payload: {} });
  if (first_bad_seq || trailing_bytes) return expect(appending).rejects.toMatchObject({ exitCode: 4 });
  expect(await appending).toMatchObject({ seq: rows + 1, prev_chain: tip_chain });
  expect(await verifyStore(location)).toMatchObject({ rows: rows + 1 });
});

const isSound = ({ first_bad_seq, trailing_bytes, head, rows }) => !first_bad_seq && !trailing_bytes && head === rows;

test.each(Object.keys(stores))("verify gives %s's expected result, signatures included", async (name) => {
  const expected = stores[name];
  const { rows, tip_chain, mmr_root: root_hash, sths = {}, sth_public_key_hex: key } = expected;
  const path = unpack(name);
  const ours = await verifyStore({ ...createStorePaths().location, path, key }).catch((error) => error);
  const sound = { rows, tip_chain, root_hash, signatures_checked: Object.keys(sths).length };
  expect(ours).toMatchObject(isSound(expected) ? sound : { exitCode: 4 });

  // Python reads zstd only from 3.14, so it is given the original.
  const packed = join(path, "audit", "2026-12.binlog.zst");
  if (name === "c2-pruned") writeFileSync(packed.slice(0, -".zst".length), decompress(readFileSync(packed)));
  const python = verifyInPython(path, ...(key ? ["--key", key] : []));
  expect(python).toMatchObject(isSound(expected) ? { status: 0, ...sound } : { status: 4 });
});
