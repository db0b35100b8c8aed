// usage: node bare-hashes.js SEGMENT   Only the arithmetic of a verification: it prints the last chain and the root.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { crc32c } from "../../dist/ledger/crc32c.js";

const bytes = readFileSync(process.argv[2]);
const input = Buffer.alloc(64 * 1024);
const digest = (length) => hash("sha256", input.subarray(0, length), "hex");

function node(left, right) {
  input[0] = 1;
  input.write(left, 1, "hex");
  input.write(right, 33, "hex");
  return digest(65);
}

const CHAIN_AT = '{"actor":"claude","chain":"'.length;
const peaks = [];
let chain = "0".repeat(64);
for (let offset = 0, seq = 1; offset < bytes.length; seq++) {
  const length = bytes.readUInt32BE(offset);
  const payload = bytes.subarray(offset + 24, offset + 24 + length);
  if (crc32c(payload) !== bytes.readUInt32BE(offset + 4)) throw new Error(`Row ${seq} fails its CRC.`);
  input.set(payload);
  input.copyWithin(CHAIN_AT, CHAIN_AT + 64, length);
  input.write(chain, length - 64, "hex");
  chain = digest(length - 32);
  input[0] = 0;
  input.set(payload, 1);
  let peak = digest(length + 1);
  for (let rest = seq; rest % 2 === 0; rest /= 2) peak = node(peaks.pop(), peak);
  peaks.push(peak);
  offset += 24 + length;
}
console.log(JSON.stringify({ tip_chain: chain, root_hash: peaks.reduceRight((right, left) => node(left, right)) }));
