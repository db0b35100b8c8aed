// Zstd compression, through a WebAssembly library that loads on first use.
import { LIMITS } from "../model/limits.ts";
import { decodeWithin, encode } from "./zstd-wasm.ts";

/** Higher levels gain little on rows, which are mostly hashes. */
const LEVEL = 3;
const FIRST_ROOM = 64 * 1024;
const GROWTH = 16;

/** One zstd frame, which states its content size. */
export const compress = (bytes: Uint8Array): Buffer => encode(bytes, LEVEL);

/** The content of one or more frames, or undefined if they cannot be decoded or hold over `mostBytes`. */
export function decompress(packed: Uint8Array, mostBytes: number = LIMITS.transcriptBytes): Buffer | undefined {
  // A frame need not state its size, and one that does may lie, so the room grows until the content fits.
  for (let room = Math.max(FIRST_ROOM, GROWTH * packed.length); ; room *= GROWTH) {
    const content = decodeWithin(packed, Math.min(room, mostBytes));
    if (typeof content !== "string") return content;
    if (content === "damaged" || room >= mostBytes) return undefined;
  }
}
