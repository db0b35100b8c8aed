import { STOP_WORDS } from "./stop-words.ts";
import { wordsOf } from "./terms.ts";

/** These turn a sentence's meaning round, however short they are. */
const DECISIVE = new Set(
  `no not nor never none without except unless only before after until from to and or all more most must should can
   cant dont doesnt didnt isnt arent wasnt wont`.split(/\s+/),
);
const LEAST_SHARED = 0.85;

/** The words that carry a text's meaning, in order. */
export function wordingOf(text: string): string[] {
  const words = wordsOf(text, "query").flatMap((terms) => terms.join(" ") || []);
  return words.filter((word) => !STOP_WORDS.has(word) || DECISIVE.has(word));
}

/** Whether one says all that the other does, in the same order, and adds little: no number and no negation. */
export function isNearDuplicate(a: string[], b: string[]): boolean {
  const [shorter, longer] = a.length <= b.length ? [a, b] : [b, a];
  if (shorter.length === 0 || shorter.length < longer.length * LEAST_SHARED) return false;
  let shared = 0;
  for (const word of longer) {
    if (word === shorter[shared]) shared++;
    else if (DECISIVE.has(word) || /\d/.test(word)) return false;
  }
  return shared === shorter.length;
}
