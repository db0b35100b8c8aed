import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { publishTip, readHead, readPeaks } from "../../src/ledger/head.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { verifyLedger } from "../../src/ledger/verify.ts";
import { readFiles, scratchDir, writeFiles } from "../support/sandbox.js";
import { createLedger, flipByte, refusal, thrownBy } from "./support.js";

const head = ({ root }) => join(root, "HEAD");
const peaks = ({ root }) => join(root, "audit", "mmr", "peaks.bin");

test("an empty ledger verifies before and after it is published", () => {
  const root = scratchDir();
  expect(verifyLedger(root)).toEqual({ rows: 0, head: undefined, tip: EMPTY_TIP });
  publishTip(root, EMPTY_TIP);
  expect(verifyLedger(root)).toEqual({ rows: 0, head: 0, tip: EMPTY_TIP });
});

test("the peaks file is optional", () => {
  const ledger = createLedger();
  rmSync(peaks(ledger));
  expect(verifyLedger(ledger.root)).toEqual({ rows: 5, head: 5, tip: ledger.tip });
});

test("publishing writes HEAD and the peaks, and clears a crash's leftovers", () => {
  const { root, tip } = createLedger();
  writeFiles(root, { "audit/HEAD.tmp": "left over", "audit/mmr/peaks.bin.tmp": "left over" });
  publishTip(root, tip);
  const files = readFiles(root);
  expect(Object.keys(files).sort()).toEqual(["HEAD", "audit/current.binlog", "audit/mmr/peaks.bin"]);
  expect(files.HEAD.toString("hex")).toBe("0500000000000000");
  expect(readPeaks(root)).toEqual({ seq: 5, peaks: tip.peaks });
});

test.each([
  {
    what: "a bad frame",
    seq: 3,
    message: /^first bad ordinal 3: /,
    damage: (l) => flipByte(l.current, l.start(3) + 40),
  },
  { what: "whole rows cut off", message: /HEAD says 5.*row 3/, damage: (l) => truncateSync(l.current, l.start(4)) },
  { what: "HEAD behind", message: /HEAD says 4.*row 5/, damage: (l) => flipByte(head(l), 0) },
  { what: "no HEAD", message: /HEAD is missing/, damage: (l) => rmSync(head(l)) },
  { what: "a HEAD in text", message: /HEAD is 2 bytes/, damage: (l) => writeFileSync(head(l), "5\n") },
  { what: "other peaks", message: /does not match/, damage: (l) => flipByte(peaks(l), 40) },
  { what: "empty peaks", message: /malformed/, damage: (l) => truncateSync(peaks(l), 0) },
  { what: "peaks cut short", message: /malformed/, damage: (l) => truncateSync(peaks(l), 50) },
  {
    what: "peaks ahead",
    message: /peaks.bin ends at row 5/,
    damage: (l) => {
      truncateSync(l.current, l.start(5));
      flipByte(head(l), 0);
    },
  },
])("verify reports $what and changes nothing", ({ damage, seq, message }) => {
  const ledger = createLedger();
  damage(ledger);
  const before = readFiles(ledger.root);
  expect(verifyLedger(ledger.root).problem).toEqual({ seq, message: expect.stringMatching(message) });
  expect(readFiles(ledger.root)).toEqual(before);
});

test.each([
  { name: "HEAD", locate: head },
  { name: "peaks.bin", locate: peaks },
])("any one changed byte of $name is noticed", ({ locate }) => {
  const ledger = createLedger();
  const path = locate(ledger);
  for (const offset of readFileSync(path).keys()) {
    flipByte(path, offset, 0x82);
    expect(verifyLedger(ledger.root).problem, `byte ${offset}`).toBeDefined();
    flipByte(path, offset, 0x82);
  }
});

test("a HEAD of the wrong size is damage", () => {
  const ledger = createLedger();
  truncateSync(head(ledger), 7);
  expect(thrownBy(() => readHead(ledger.root))).toMatchObject(refusal("LEDGER_DAMAGED"));
});
