import { appendFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { appendFrames } from "../../src/ledger/append.ts";
import { parseRow } from "../../src/ledger/row.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { CURRENT_SEGMENT, stampSegments } from "../../src/ledger/segments.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { walkLedger } from "../../src/ledger/walk.ts";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { createLedger, draft, drafts, flipByte, reframe, TIME } from "./support.js";

const inCurrent = (offset) => ({ segment: CURRENT_SEGMENT, offset });
const rewrite = ({ current }, ...frames) => writeFileSync(current, Buffer.concat(frames));
const seal = ({ root, current }) => renameSync(current, join(root, "audit", "2026-01.binlog"));

test("a folder with no ledger is an empty ledger, and a walk can resume from there", () => {
  const root = scratchDir();
  const walk = walkLedger(root);
  expect(walk).toEqual({ tip: EMPTY_TIP, position: inCurrent(0) });
  expect(walkLedger(root, { from: walk })).toEqual(walk);
  expect(stampSegments(root)).toEqual([]);
});

test("a walk visits each row of a ledger larger than its buffer", () => {
  const { root, rows, tip, bytes, start } = createLedger(drafts(3000));
  const seen = [];
  const walk = walkLedger(root, {
    visit: ({ payload, ...frame }) => seen.push({ ...frame, ...parseRow(payload).extra }),
  });
  expect(walk).toEqual({ tip, position: inCurrent(bytes.length) });
  expect(seen).toEqual(rows.map((row, n) => ({ ...row, n, tsNs: TIME, segment: CURRENT_SEGMENT, end: start(n + 2) })));
});

test.each([
  {
    what: "a header cut short",
    seq: 5,
    atTail: true,
    reason: "header is cut",
    damage: (l) => truncateSync(l.current, l.start(5) + 9),
  },
  {
    what: "a payload cut short",
    seq: 5,
    atTail: true,
    reason: "payload is cut",
    damage: (l) => truncateSync(l.current, l.start(6) - 1),
  },
  {
    what: "zeros at the end",
    seq: 6,
    atTail: true,
    reason: "length",
    damage: (l) => appendFileSync(l.current, Buffer.alloc(9000)),
  },
  { what: "a bad last CRC", seq: 5, atTail: true, reason: "CRC", damage: (l) => flipByte(l.current, l.start(5) + 40) },
  { what: "a bad CRC before good rows", seq: 2, reason: "CRC", damage: (l) => flipByte(l.current, l.start(2) + 40) },
  { what: "a length over the limit", seq: 2, reason: "length", damage: (l) => flipByte(l.current, l.start(2), 0x80) },
  {
    what: "a length that swallows later rows",
    seq: 2,
    reason: "cut short",
    damage: (l) => flipByte(l.current, l.start(2) + 1),
  },
  {
    what: "a long hole",
    seq: 2,
    reason: "length",
    damage: (l) => rewrite(l, l.frame(1), Buffer.alloc(600_000), l.frame(5)),
  },
  {
    what: "a stray byte before the last row",
    seq: 2,
    reason: "CRC",
    damage: (l) => rewrite(l, l.frame(1), Buffer.alloc(1), l.frame(2)),
  },
  { what: "a dropped row", seq: 2, reason: "numbered 3", damage: (l) => rewrite(l, l.frame(1), l.frame(3)) },
  { what: "a repeated row", seq: 6, reason: "numbered 5", damage: (l) => appendFileSync(l.current, l.frame(5)) },
  { what: "a changed header time", seq: 3, reason: "time", damage: (l) => flipByte(l.current, l.start(3) + 23) },
  {
    what: "an edited last row with its CRC redone",
    seq: 2,
    reason: "chain hash",
    damage: (l) =>
      rewrite(
        l,
        l.frame(1),
        reframe(l.frame(2), (text) => text.replace("zoë", "eve")),
      ),
  },
  {
    what: "a row from another chain",
    seq: 2,
    reason: "prev_chain",
    damage: (l) => rewrite(l, l.frame(1), createLedger([draft(), draft()]).frame(2)),
  },
  {
    what: "a payload that is no row",
    seq: 1,
    reason: "not a canonical row",
    damage: (l) =>
      rewrite(
        l,
        reframe(l.frame(1), () => "{}"),
      ),
  },
])("a walk stops at $what", ({ damage, seq, reason, atTail = false }) => {
  const ledger = createLedger();
  damage(ledger);
  expect(walkLedger(ledger.root)).toEqual({
    tip: sealRows(EMPTY_TIP, drafts(seq - 1), TIME).tip,
    position: inCurrent(ledger.start(seq)),
    damage: { seq, atTail, reason: expect.stringContaining(reason) },
  });
});

test("an append cut at any byte keeps its whole rows, and the rest is a torn tail", () => {
  const { root, current, start } = createLedger([draft(), draft({ extra: { actor: "imitates an opening" } })]);
  for (let size = start(3) - 1; size > start(2); size--) {
    truncateSync(current, size);
    expect(walkLedger(root)).toMatchObject({ position: inCurrent(start(2)), damage: { seq: 2, atTail: true } });
  }
});

test("any one changed byte is blamed on its own row, and is never a torn tail if a row follows", () => {
  const { root, current, bytes, rows } = createLedger();
  const masks = fc.sample(fc.integer({ min: 1, max: 255 }), { seed: 1, numRuns: bytes.length });
  masks.forEach((mask, offset) => {
    flipByte(current, offset, mask);
    const { seq } = rows.findLast((row) => row.offset <= offset);
    expect(walkLedger(root).damage, `byte ${offset}`).toMatchObject(
      seq < rows.length ? { seq, atTail: false } : { seq },
    );
    flipByte(current, offset, mask);
  });
});

test("segments are read by name with the current one last, and compacted copies are ignored", () => {
  const { root, frame, tip } = createLedger(drafts(3));
  writeFiles(join(root, "audit"), {
    "2026-01.binlog": frame(1),
    "2026-01.binlog.zst": "ignored",
    "later.binlog": frame(2),
    "current.binlog": frame(3),
    "current.binlog.tmp.1": "ignored",
  });
  expect(walkLedger(root)).toEqual({ tip, position: inCurrent(frame(3).length) });
  expect(stampSegments(root).map(({ name }) => name)).toEqual(["2026-01.binlog", "later.binlog", CURRENT_SEGMENT]);
});

test("after sealing, the next row belongs at the start of a new current segment", () => {
  const ledger = createLedger();
  seal(ledger);
  expect(walkLedger(ledger.root)).toEqual({ tip: ledger.tip, position: inCurrent(0) });
});

test("a sealed segment that is cut short is not a torn tail", () => {
  const ledger = createLedger();
  truncateSync(ledger.current, ledger.start(6) - 1);
  seal(ledger);
  expect(walkLedger(ledger.root).damage).toMatchObject({ seq: 5, atTail: false });
});

test("a segment that cannot be decompressed is named as the damage", () => {
  const { root } = createLedger();
  writeFiles(root, { "audit/2026-01.binlog.zst": "packed" });
  const reason = expect.stringContaining("2026-01.binlog.zst cannot be decompressed");
  expect(walkLedger(root).damage).toEqual({ seq: 1, reason, atTail: false });
});

test("a resumed walk reads only the new rows, and leaves its starting tip alone", () => {
  const { root, tip } = createLedger();
  const from = walkLedger(root);
  appendFrames(root, sealRows(tip, drafts(3), TIME).bytes);
  const seen = [];
  expect(walkLedger(root, { from, visit: ({ seq }) => seen.push(seq) })).toEqual(walkLedger(root));
  expect(seen).toEqual([6, 7, 8]);
  expect(from.tip).toEqual(tip);
});

test.each([
  { change: "shortened", reason: "lost rows", apply: ({ current, start }) => truncateSync(current, start(4)) },
  { change: "removed", reason: "missing", apply: ({ current }) => rmSync(current) },
])("a walk cannot resume in a segment that was $change", ({ apply, reason }) => {
  const ledger = createLedger();
  const from = walkLedger(ledger.root);
  apply(ledger);
  expect(walkLedger(ledger.root, { from }).damage).toMatchObject({
    reason: expect.stringContaining(reason),
    atTail: false,
  });
});

test("a stamp survives reading, and changes when the segment is replaced by the same bytes", () => {
  const { root, current, bytes } = createLedger();
  const before = stampSegments(root);
  expect(before).toMatchObject([{ name: CURRENT_SEGMENT, size: bytes.length }]);
  walkLedger(root);
  expect(stampSegments(root)).toEqual(before);
  writeFileSync(`${current}.tmp`, bytes);
  renameSync(`${current}.tmp`, current);
  expect(stampSegments(root)).not.toEqual(before);
});
