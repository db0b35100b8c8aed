import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { crc32c } from "../../src/ledger/crc32c.ts";
import { merkleRoot, peakHeights, pushLeaf } from "../../src/ledger/merkle.ts";
import { sealRows } from "../../src/ledger/seal.ts";
import { EMPTY_TIP } from "../../src/ledger/tip.ts";
import { sha256Hex } from "../../src/platform/hash.ts";
import { draft, TIME } from "./support.js";

test("the first row has the format's chain and header", () => {
  const row = draft({ path: "meta/a.md", content_sha256: sha256Hex("hi\n"), extra: { kind: "fact" } });
  const { bytes, tip } = sealRows(EMPTY_TIP, [row], TIME);
  expect(tip.chain).toBe("de0846d91ad0b138613f645c55aac9c9eb3d45121a3355fcdcbd8354f5d3968d");
  expect(bytes.toString("hex", 0, 24)).toBe("00000151b96e771f000000000000000118867251f555cd15");
  expect(bytes).toHaveLength(24 + 0x151);
});

test("a process hashes alike before and after it loads node:crypto", async () => {
  // Another test may have used up what the shared module hashes in JavaScript.
  const fresh = await import("../../src/platform/hash.ts?fresh");
  const inputs = ["", "hi\n", "金额", ...[55, 56, 64, 337].map((length) => Buffer.alloc(length, 0xff))];
  const expected = inputs.map((input) => createHash("sha256").update(input).digest("hex"));
  expect(inputs.map(fresh.sha256Hex)).toEqual(expected);
  fresh.nodeCrypto();
  expect(inputs.map(fresh.sha256Hex)).toEqual(expected);
});

test.each([
  { leaves: 0, heights: [], root: "0".repeat(64) },
  { leaves: 1, heights: [0], root: "2215e8ac4e2b871c2a48189e79738c956c081e23ac2f2415bf77da199dfd920c" },
  { leaves: 2, heights: [1], root: "e8bcd97e349693dcfec054fe219ab357b75d3c1cd9f8be1767f6090f9c86f9fd" },
  { leaves: 3, heights: [1, 0], root: "fe6e9d4604f578602851a2c15ef3894ca07b9517f7d5f7dedc28179ca888580d" },
  { leaves: 7, heights: [2, 1, 0], root: "74fcca69cfd70839f5d164348f9f41a4cf4430d08882dc9dcc72b0a6c97bb266" },
])("the Merkle root over $leaves leaves", ({ leaves, heights, root }) => {
  const peaks = [];
  for (let seq = 1; seq <= leaves; seq++) pushLeaf(peaks, seq, Buffer.from(String(seq)));
  expect(peakHeights(leaves)).toEqual(heights);
  expect(peaks).toHaveLength(heights.length);
  expect(merkleRoot({ peaks })).toBe(root);
});

test.each([
  { input: "nothing", bytes: Buffer.alloc(0), crc: 0 },
  { input: "123456789", bytes: Buffer.from("123456789"), crc: 0xe3069283 },
  { input: "32 zero bytes", bytes: Buffer.alloc(32), crc: 0x8a9136aa },
  { input: "32 bytes of ones", bytes: Buffer.alloc(32, 0xff), crc: 0x62a8ab43 },
])("the CRC-32C of $input", ({ bytes, crc }) => {
  expect(crc32c(bytes)).toBe(crc);
});
