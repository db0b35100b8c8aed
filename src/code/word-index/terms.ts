// What the word index holds of a file. A term is a hash, since a word of the code may be a secret.

/** How a file has a name: as any word, where it may be declared, or where it plainly is. */
export type Role = "word" | "declared" | "plainly declared";

const SEEDS: Record<Role, number> = { word: 0x811c9dc5, declared: 0x050c5d1f, "plainly declared": 0x2f693b52 };
const [DASH, QUOTE, APOSTROPHE] = [0x2d, 0x22, 0x27];

function hashOf(text: string, start: number, end: number, seed: number): number {
  let hash = seed;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

const isWordUnit = (unit: number): boolean =>
  (unit >= 0x61 && unit <= 0x7a) || (unit >= 0x41 && unit <= 0x5a) || (unit >= 0x30 && unit <= 0x39) || unit === 0x5f;

const spell = (hash: number): string => (hash >>> 0).toString(36);

/**
 * The terms of each word, and of its forms `--word`, `other-word` and `"word"`. A file that has a phrase has all of
 * the phrase's terms, so a query is made in the same way.
 */
export function wordTerms(text: string): string[] {
  const hashes = new Set<number>();
  const add = (start: number, end: number): unknown => hashes.add(hashOf(text, start, end, SEEDS.word));
  let previous = { start: 0, end: -2 };
  for (let start = 0; start < text.length; start++) {
    if (!isWordUnit(text.charCodeAt(start))) continue;
    let end = start + 1;
    while (isWordUnit(text.charCodeAt(end))) end++;
    add(start, end);
    const before = text.charCodeAt(start - 1);
    if (before === DASH && previous.end === start - 1) add(previous.start, end);
    else if (before === DASH && text.charCodeAt(start - 2) === DASH) add(start - 2, end);
    else if ((before === QUOTE || before === APOSTROPHE) && text.charCodeAt(end) === before) add(start - 1, end + 1);
    previous = { start, end };
    start = end;
  }
  return Array.from(hashes, spell);
}

export const termsOf = (name: string, role: Role): string[] =>
  role === "word" ? wordTerms(name) : [spell(hashOf(name, 0, name.length, SEEDS[role]))];
