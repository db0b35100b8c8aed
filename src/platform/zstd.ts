// Zstd compression, through a WebAssembly library that loads on first use.
import { createRequire } from "node:module";
import { LIMITS } from "../model/limits.ts";
import { decodeWithin } from "./zstd-decoder.ts";

type Compressor = typeof import("@bokuweb/zstd-wasm");

/** Higher levels gain little on rows, which are mostly hashes. */
const LEVEL = 3;
const FIRST_ROOM = 64 * 1024;
const GROWTH = 16;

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

/** The content of one or more frames, or undefined if they cannot be decoded or hold over `mostBytes`. */
export function decompress(packed: Uint8Array, mostBytes: number = LIMITS.transcriptBytes): Buffer | undefined {
  // A frame need not state its size, and one that does may lie, so the room grows until the content fits.
  for (let room = Math.max(FIRST_ROOM, GROWTH * packed.length); ; room *= GROWTH) {
    const content = decodeWithin(packed, Math.min(room, mostBytes));
    if (typeof content !== "string") return content;
    if (content === "damaged" || room >= mostBytes) return undefined;
  }
}
