import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appendFrames } from "../../src/ledger/append.ts";
import { merkleRoot } from "../../src/ledger/merkle.ts";
import { publishTip, readPeaks } from "../../src/ledger/published.ts";
import { parseRow } from "../../src/ledger/row.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { fixturePath } from "../support/fixtures.js";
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

test("replaying a-node-only's inputs gives the same segment, HEAD and peaks", () => {
  const root = scratchDir();
  let tip = EMPTY_TIP;
  for (const { kind, payload, now, actor } of stores["a-node-only"].inputs) {
    const path = `meta/workflow/${payload.task_id ?? payload.task ?? "run"}.json`;
    const draft = { actor, op: kind, path, content_sha256: "", extra: payload };
    const sealed = sealRows(tip, [draft], BigInt(Date.parse(now)) * 1_000_000n);
    appendFrames(root, sealed.bytes);
    tip = sealed.tip;
  }
  publishTip(root, tip);
  const { ".lock": _lock, ...written } = readFiles(unpack("a-node-only"));
  expect(readFiles(root)).toEqual(written);
});
