import { createHash } from "node:crypto";

/** The same choices for the same seed. Its words are nonsense, so that no two memories are taken for related. */
export function seededRandom(seed) {
  let draws = 0;
  const below = (limit) => createHash("sha256").update(`${seed}/${draws++}`).digest().readUInt32BE() % limit;
  const pick = (items) => items[below(items.length)];
  const word = () => Array.from({ length: 4 }, () => pick("bdfgklmprtvz") + pick("aiou")).join("");
  const sentence = () => `The ${word()} ${word()} holds ${word()} ${word()} for ${word()}.`;
  return { below, pick, word, sentence };
}
