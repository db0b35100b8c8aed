// Frames hold their time in nanoseconds, and everything else in Kedge counts milliseconds.
export const NS_PER_MS = 1_000_000n;

export const toMs = (ns: bigint): number => Number(ns / NS_PER_MS);
export const toNs = (ms: number): bigint => BigInt(ms) * NS_PER_MS;
