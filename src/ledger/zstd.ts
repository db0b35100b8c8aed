// Both libraries load on first use. Reading is plain JavaScript because the ledger is walked synchronously,
// and the WebAssembly build, which alone can compress, starts asynchronously.
import { createRequire } from "node:module";

type Compressor = typeof import("@bokuweb/zstd-wasm");

/** Higher levels gain little on rows, which are mostly hashes. */
const LEVEL = 3;

let compressor: Promise<Compressor> | undefined;

/** One zstd frame, which states its content size. */
export async function compress(bytes: Uint8Array): Promise<Uint8Array> {
  compressor ??= startCompressor();
  return (await compressor).compress(bytes, LEVEL);
}

async function startCompressor(): Promise<Compressor> {
  const library = createRequire(import.meta.url)("@bokuweb/zstd-wasm") as Compressor;
  await library.init();
  return library;
}

/** The content of one or more frames, or undefined if they cannot be decoded. Their checksums are not checked. */
export function decompress(packed: Uint8Array): Buffer | undefined {
  const library = createRequire(import.meta.url)("fzstd") as typeof import("fzstd");
  try {
    const { buffer, byteOffset, length } = library.decompress(packed);
    return Buffer.from(buffer, byteOffset, length);
  } catch {
    // It does no I/O, and bad bytes surface as errors of several kinds.
    return undefined;
  }
}
