import { sha256Hex } from "../../../platform/hash.ts";

const HASH_CHARS = 12;

/** Lets a cursor know something again without holding it. */
export const shortHash = (content: string | Uint8Array): string => sha256Hex(content).slice(0, HASH_CHARS);
