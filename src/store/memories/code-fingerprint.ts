import { sha256Hex } from "../../platform/hash.ts";

/** A short hash of some code. Anchors store it, so the length is part of their format. */
export const codeFingerprint = (code: string): string => sha256Hex(code).slice(0, 8);
