const REVERSED_POLYNOMIAL = 0x82f63b78;
const SLICES = 8;

let tables: Int32Array | undefined;

/** Entry `256 * n + byte` is the effect of `byte` followed by `n` zero bytes. */
function buildTables(): Int32Array {
  const table = new Int32Array(256 * SLICES);
  for (let byte = 0; byte < 256; byte++) {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? REVERSED_POLYNOMIAL : 0);
    table[byte] = crc;
  }
  for (let at = 256; at < table.length; at++) {
    const before = table[at - 256] as number;
    table[at] = (before >>> 8) ^ (table[before & 0xff] as number);
  }
  return table;
}

/** CRC-32C (Castagnoli), eight bytes a step. Node's own `zlib.crc32` uses another polynomial. */
export function crc32c(bytes: Uint8Array): number {
  tables ??= buildTables();
  const table = tables;
  let crc = -1;
  let at = 0;
  for (const last = bytes.length - SLICES; at <= last; at += SLICES) {
    crc =
      (table[0x700 + ((crc ^ (bytes[at] as number)) & 0xff)] as number) ^
      (table[0x600 + (((crc >>> 8) ^ (bytes[at + 1] as number)) & 0xff)] as number) ^
      (table[0x500 + (((crc >>> 16) ^ (bytes[at + 2] as number)) & 0xff)] as number) ^
      (table[0x400 + ((crc >>> 24) ^ (bytes[at + 3] as number))] as number) ^
      (table[0x300 + (bytes[at + 4] as number)] as number) ^
      (table[0x200 + (bytes[at + 5] as number)] as number) ^
      (table[0x100 + (bytes[at + 6] as number)] as number) ^
      (table[bytes[at + 7] as number] as number);
  }
  for (; at < bytes.length; at++) crc = (crc >>> 8) ^ (table[(crc ^ (bytes[at] as number)) & 0xff] as number);
  return ~crc >>> 0;
}
