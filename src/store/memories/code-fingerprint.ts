import { sha256Hex } from "../../platform/hash.ts";

/** Anchors store these, so the length is part of their format. */
export const codeFingerprint = (code: string): string => sha256Hex(code).slice(0, 8);
