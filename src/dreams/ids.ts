import { nodeCrypto } from "../platform/hash.ts";

const CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

const spell = (digits: Iterable<number>): string => Array.from(digits, (digit) => CROCKFORD[digit % 32]).join("");
const random = (length: number): string => spell(nodeCrypto().randomBytes(length));

/** A ULID. */
export function newDreamId(ms: number): string {
  const time = Array.from(ms.toString(32).padStart(10, "0"), (digit) => Number.parseInt(digit, 32));
  return spell(time) + random(16);
}

export const newProposalId = (): string => `P${random(8)}`;
