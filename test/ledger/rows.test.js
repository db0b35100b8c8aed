import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { appendFrames, truncateCurrent } from "../../src/ledger/append.ts";
import { canonicalJson } from "../../src/ledger/canonical.ts";
import { readFrameAt } from "../../src/ledger/lookup.ts";
import { parseRow } from "../../src/ledger/row.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { CURRENT_SEGMENT } from "../../src/ledger/segments.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";
import { LIMITS } from "../../src/model/limits.ts";
import { createLedger, draft, drafts, flipByte, reframe, refusal, TIME, thrownBy } from "./support.js";

test.each([
  { what: "an empty actor", fields: { actor: "" } },
  { what: "an actor that imitates the chain field", fields: { actor: `","chain":"${"a".repeat(64)}"\\` } },
  { what: "the row's own keys in extra", fields: { extra: { chain: "x", prev_chain: "y", ts_ns: 1, a: { _b: 1 } } } },
  { what: "a megabyte of text", fields: { extra: { text: "é".repeat(500_000) } } },
])("a row with $what is canonical, verifies and reads back", ({ fields }) => {
  const { root, rows, frame, tip } = createLedger([draft(), draft(fields), draft()]);
  const row = { ...draft(fields), chain: rows[1].chain, prev_chain: rows[0].chain };
  expect(frame(2).toString("utf8", 24)).toBe(canonicalJson({ ...row, ts_ns: TIME }));
  expect(verifyLedger(root)).toEqual({ rows: 3, head: 3, tip });
  expect(readFrameAt(root, CURRENT_SEGMENT, rows[1].offset)).toEqual({ seq: 2, row });
});

test.each([0, 1, 4, 7])(
  "sealing 7 rows split after %i gives the same bytes, and leaves the given tip alone",
  (split) => {
    const whole = sealRows(EMPTY_TIP, drafts(7), TIME);
    const first = sealRows(EMPTY_TIP, drafts(7).slice(0, split), TIME);
    const firstTip = structuredClone(first.tip);
    const second = sealRows(first.tip, drafts(7).slice(split), TIME);
    expect(Buffer.concat([first.bytes, second.bytes])).toEqual(whole.bytes);
    expect(second.tip).toEqual(whole.tip);
    expect(first.tip).toEqual(firstTip);
  },
);

test.each([
  { what: "an extra key that starts with _", fields: { extra: { _note: 1 } }, code: "INVALID_INPUT" },
  { what: "a lone surrogate", fields: { path: "\ud800" }, code: "INVALID_INPUT" },
  { what: "a time before 1970", time: -1n, code: "INVALID_INPUT" },
  { what: "a time beyond 64 bits", time: 2n ** 64n, code: "INVALID_INPUT" },
  { what: "a row over the limit", fields: { path: "x".repeat(LIMITS.rowBytes) }, code: "TOO_LARGE" },
])("sealing refuses $what", ({ fields, time = TIME, code }) => {
  expect(thrownBy(() => sealRows(EMPTY_TIP, [draft(fields)], time))).toMatchObject(refusal(code));
});

test.each(["{", "null", "[]", '{"actor":"a"}'])("parseRow calls %s damage", (text) => {
  expect(thrownBy(() => parseRow(Buffer.from(text)))).toMatchObject(refusal("LEDGER_DAMAGED"));
});

test.each([
  { what: "an offset inside a frame", offset: 3 },
  { what: "an offset past the end", offset: 1e6 },
  { what: "a negative offset", offset: -1 },
  { what: "a missing segment", segment: "2020-01.binlog" },
  { what: "a path in place of a name", segment: "../audit/current.binlog" },
  { what: "a bad CRC", damage: ({ current }) => flipByte(current, 36) },
  {
    what: "a frame that is no row",
    damage: ({ current, frame }) =>
      writeFileSync(
        current,
        reframe(frame(1), () => "1"),
      ),
  },
])("readFrameAt finds nothing at $what", ({ segment = CURRENT_SEGMENT, offset = 0, damage }) => {
  const ledger = createLedger();
  damage?.(ledger);
  expect(readFrameAt(ledger.root, segment, offset)).toBeUndefined();
});

test("an append reaches the file that another writer renamed into place", () => {
  const { root, current, bytes, tip } = createLedger();
  writeFileSync(`${current}.tmp`, bytes);
  renameSync(`${current}.tmp`, current);
  const next = sealRows(tip, drafts(1), TIME);
  appendFrames(root, next.bytes);
  expect(readFileSync(current)).toEqual(Buffer.concat([bytes, next.bytes]));
});

test("truncating shortens the segment, but neither lengthens nor creates it", () => {
  const { root, current, frame, start } = createLedger();
  truncateCurrent(root, start(2));
  truncateCurrent(root, start(4));
  expect(readFileSync(current)).toEqual(frame(1));
  rmSync(current);
  truncateCurrent(root, 0);
  expect(() => readFileSync(current)).toThrow("ENOENT");
});
