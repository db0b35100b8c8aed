// Canonical key order fixes where the chain's fields lie in a payload, so they are found without parsing it:
// {"actor":"…","chain":"<hex>",…,"prev_chain":"<hex>","ts_ns":<digits>}
import { DIGEST_BYTES, DIGEST_CHARS, hashInput, sha256OfFirst } from "../platform/hash.ts";

export const PAYLOAD_OPENING = '{"actor":"';
const AFTER_ACTOR = '","chain":"';
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

/** How a payload must end, given the row before it and the time in its header. */
export function payloadEnding(previousChain: string, tsNs: bigint): string {
  return `,"prev_chain":"${previousChain}","ts_ns":${tsNs}}`;
}

/** Where the hex digits of `chain` start, or undefined if the payload does not open as a row does. */
export function findChain(payload: Buffer): number | undefined {
  if (!holdsAt(payload, 0, PAYLOAD_OPENING)) return undefined;
  let actorEnd = PAYLOAD_OPENING.length;
  while (actorEnd < payload.length && payload[actorEnd] !== QUOTE) actorEnd += payload[actorEnd] === BACKSLASH ? 2 : 1;
  const chainAt = actorEnd + AFTER_ACTOR.length;
  return holdsAt(payload, actorEnd, AFTER_ACTOR) && payload[chainAt + DIGEST_CHARS] === QUOTE ? chainAt : undefined;
}

/** Hashes the payload without its own chain's digits, followed by the previous chain's raw bytes. */
export function computeChain(payload: Buffer, chainAt: number, previousChain: string): string {
  const input = hashInput(payload.length);
  const blankedLength = payload.length - DIGEST_CHARS;
  input.set(payload);
  input.copyWithin(chainAt, chainAt + DIGEST_CHARS, payload.length);
  input.write(previousChain, blankedLength, "hex");
  return sha256OfFirst(input, blankedLength + DIGEST_BYTES);
}

export function holdsAt(payload: Buffer, start: number, ascii: string): boolean {
  for (let at = 0; at < ascii.length; at++) {
    if (payload[start + at] !== ascii.charCodeAt(at)) return false;
  }
  return true;
}
