// Writes and reads compacted ledger segments, which are ordinary zstd files.
import { createHash } from "node:crypto";
import { fstatSync } from "node:fs";
import { LIMITS } from "../model/limits.ts";
import { DIGEST_BYTES } from "../platform/hash.ts";
import { compress, decompress } from "../platform/zstd.ts";
import { type ByteSource, FileWindow, plainSource } from "./file-window.ts";

/**
 * Kedge writes a segment as small zstd frames, then a table of their sizes in a frame that decoders skip. So a walk
 * needs little memory, and one row is read without the rest. The file ends in its seal: a hash of the file, and a tag.
 */
const CHUNK_BYTES = 64 * 1024;
const TABLE_MAGIC = 0x184d2a5e;
const TABLE_HEADER_BYTES = 8;
const ENTRY_BYTES = 8;
const COUNT_BYTES = 4;
const TAG = Buffer.from("KEDGEZST");
const SEAL_BYTES = DIGEST_BYTES + TAG.length;
const FOOTER_BYTES = COUNT_BYTES + SEAL_BYTES;
const CHUNKS_KEPT = 8;
const MOST_CHUNKS = LIMITS.archiveBytes / CHUNK_BYTES;
/** Bytes that do not compress grow by far less than this. */
const MOST_GROWTH = 1.01;

interface Chunk {
  packedAt: number;
  packedSize: number;
  start: number;
  size: number;
}

/** The chunks that were unpacked last. Rows that are looked up together tend to lie together. */
const recentChunks = new Map<string, Buffer>();

/** The parts of the compacted file, in order. */
export function* packSegment(plain: FileWindow): Generator<Uint8Array> {
  const count = Math.max(1, Math.ceil(plain.size / CHUNK_BYTES));
  const table = emptyTable(count);
  const hash = createHash("sha256");
  for (let index = 0; index < count; index++) {
    const start = index * CHUNK_BYTES;
    const bytes = plain.read(start, Math.min(CHUNK_BYTES, plain.size - start)) ?? Buffer.alloc(0);
    const packed = compress(bytes);
    table.writeUInt32LE(packed.length, entryAt(index));
    table.writeUInt32LE(bytes.length, entryAt(index) + 4);
    hash.update(packed);
    yield packed;
  }
  yield Buffer.concat([table, hash.update(table).digest(), TAG]);
}

const entryAt = (index: number): number => TABLE_HEADER_BYTES + index * ENTRY_BYTES;

function emptyTable(count: number): Buffer {
  const table = Buffer.alloc(entryAt(count) + COUNT_BYTES);
  table.writeUInt32LE(TABLE_MAGIC);
  table.writeUInt32LE(table.length + SEAL_BYTES - TABLE_HEADER_BYTES, 4);
  table.writeUInt32LE(count, entryAt(count));
  return table;
}

/**
 * Whether a file that Kedge compacted has changed, even in bits that zstd ignores. Another tool's file has neither the
 * hash nor the tag, and one changed byte cannot remove both.
 */
export function hasBrokenSeal(fd: number): boolean {
  const file = new FileWindow(plainSource(fd), CHUNK_BYTES);
  const sealAt = file.size - SEAL_BYTES;
  const hash = createHash("sha256");
  for (let offset = 0; offset < sealAt; offset += CHUNK_BYTES) {
    hash.update(file.read(offset, Math.min(CHUNK_BYTES, sealAt - offset)) ?? "");
  }
  const seal = file.read(sealAt, SEAL_BYTES);
  return seal?.subarray(0, DIGEST_BYTES).equals(hash.digest()) !== seal?.subarray(DIGEST_BYTES).equals(TAG);
}

function readTable(file: FileWindow): Chunk[] | undefined {
  const footer = file.read(file.size - FOOTER_BYTES, FOOTER_BYTES);
  if (!footer?.subarray(-TAG.length).equals(TAG)) return undefined;
  const count = footer.readUInt32LE();
  const length = entryAt(count) + FOOTER_BYTES;
  if (count > MOST_CHUNKS) return undefined;
  const table = file.read(file.size - length, length);
  if (table?.readUInt32LE() !== TABLE_MAGIC || table.readUInt32LE(4) !== length - TABLE_HEADER_BYTES) return undefined;
  const chunks: Chunk[] = [];
  let packedAt = 0;
  let start = 0;
  for (let index = 0; index < count; index++) {
    const [packedSize, size] = [table.readUInt32LE(entryAt(index)), table.readUInt32LE(entryAt(index) + 4)];
    chunks.push({ packedAt, packedSize, start, size });
    packedAt += packedSize;
    start += size;
  }
  return packedAt + length === file.size ? chunks : undefined;
}

/** The original bytes, or undefined if they cannot be decoded. A read ends early at a part that is damaged. */
export function compactedSource(fd: number): ByteSource | undefined {
  const file = new FileWindow(plainSource(fd), 0);
  const { dev, ino, ctimeNs } = fstatSync(fd, { bigint: true });
  const unpack = (packedAt: number, packedSize: number, mostBytes: number): Buffer | undefined => {
    if (packedSize > mostBytes * MOST_GROWTH) return undefined;
    const key = [dev, ino, ctimeNs, packedAt, packedSize].join();
    const known = recentChunks.get(key);
    const packed = known ? undefined : file.read(packedAt, packedSize);
    const bytes = known ?? (packed && decompress(packed, mostBytes));
    // Another tool's segment is unpacked whole, and one of those is enough to keep.
    if (bytes && bytes.length > CHUNK_BYTES) recentChunks.clear();
    recentChunks.delete(key);
    if (bytes) recentChunks.set(key, bytes);
    if (recentChunks.size > CHUNKS_KEPT) recentChunks.delete(recentChunks.keys().next().value as string);
    return bytes;
  };

  const chunks = readTable(file);
  if (!chunks) {
    const whole = unpack(0, file.size, LIMITS.foreignSegmentBytes);
    return whole && { size: whole.length, readInto: (target, offset) => whole.copy(target, 0, offset) };
  }
  return {
    size: chunks.reduce((sum, { size }) => sum + size, 0),
    readInto(target, offset) {
      const chunk = chunks.find(({ start, size }) => offset < start + size);
      const bytes = chunk && unpack(chunk.packedAt, chunk.packedSize, CHUNK_BYTES);
      return chunk && bytes?.length === chunk.size ? bytes.copy(target, 0, offset - chunk.start) : 0;
    },
  };
}
