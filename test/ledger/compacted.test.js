import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findRow } from "../../src/ledger/lookup.ts";
import { compactSegment, nextSealedName, sealCurrent } from "../../src/ledger/rotate.ts";
import { CURRENT_SEGMENT, listSegments } from "../../src/ledger/segments.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";
import { decompress } from "../../src/platform/zstd.ts";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { createLedger, draft, drafts } from "./support.js";

async function compacted(rows) {
  const ledger = createLedger(rows);
  sealCurrent(ledger.root, "2026-01.binlog", new Date(0));
  await compactSegment(ledger.root, "2026-01.binlog", () => {});
  return { ...ledger, packed: join(ledger.root, "audit", "2026-01.binlog.zst") };
}

test.each([
  { what: "one part", rows: drafts(5) },
  { what: "many parts", rows: [...drafts(300), draft({ extra: { long: "x".repeat(300_000) } }), ...drafts(300)] },
])("a segment compacted in $what is plain zstd, verifies, and gives up any row", async ({ rows }) => {
  const ledger = await compacted(rows);
  expect(listSegments(ledger.root)).toEqual(["2026-01.binlog.zst"]);
  expect(decompress(readFileSync(ledger.packed)).equals(ledger.bytes)).toBe(true);
  expect(verifyLedger(ledger.root)).toEqual({ rows: rows.length, head: rows.length, tip: ledger.tip });
  const found = ledger.rows.map((row) => findRow(ledger.root, { ...row, segment: CURRENT_SEGMENT })?.chain);
  expect(found).toEqual(ledger.rows.map(({ chain }) => chain));
});

test.each([
  { what: "cut short", damage: (bytes) => bytes.subarray(0, bytes.length >> 1) },
  { what: "emptied", damage: () => "" },
  { what: "overwritten in the middle", damage: (bytes) => bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 9) },
])("a compacted segment that is $what does not verify", async ({ damage }) => {
  const { root, packed } = await compacted(drafts(600));
  writeFileSync(packed, damage(readFileSync(packed)));
  expect(verifyLedger(root).problem).toBeDefined();
});

test("any one changed bit of a compacted segment is noticed, even one that zstd ignores", async () => {
  const { root, packed } = await compacted(drafts(2));
  const bytes = readFileSync(packed);
  // A bit of every byte, and every bit of the frame's header and of the table.
  const isDense = (at) => at < 12 || at >= bytes.length - 60;
  const flips = [...bytes.keys()].flatMap((at) =>
    (isDense(at) ? [0, 1, 2, 3, 4, 5, 6, 7] : [at % 8]).map((bit) => [at, bit]),
  );
  const unnoticed = flips.filter(([at, bit]) => {
    writeFileSync(packed, bytes.with(at, bytes[at] ^ (1 << bit)));
    return !verifyLedger(root).problem;
  });
  expect(unnoticed).toEqual([]);
});

test.each([
  { last: "2025-12.binlog.zst", next: "2026-01.binlog" },
  { last: "2026-01.binlog.zst", next: "2026-01_000000000010.binlog" },
  { last: "2026-01_000000000009.binlog", next: "2026-01_000000000010.binlog" },
  { last: "2031-05.binlog", next: "2031-05_000000000010.binlog" },
])("the segment sealed after $last sorts after it", ({ last, next }) => {
  const root = scratchDir();
  writeFiles(root, { [`audit/${last}`]: "" });
  expect(nextSealedName(root, 10, new Date("2026-01-15"))).toBe(next);
  writeFiles(root, { [`audit/${next}`]: "" });
  expect(listSegments(root)).toEqual([last, next]);
});
