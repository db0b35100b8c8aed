// Names the words that brought a line, for the log of injections.
import { indexedTerms } from "../index/search-index.ts";
import { STOP_WORDS } from "../index/stop-words.ts";
import { termsOf } from "../index/terms.ts";
import type { InjectionTarget } from "./pack.ts";

const MOST_WORDS = 12;
const MOST_READ = 4000;
/** One letter, or a Japanese particle or ending. */
const TOO_SHORT = /^(?:\w|[\u3041-\u309f]{1,2})$/;
const PLAIN_WORDS = /\w+/g;

/**
 * The words of a prompt or an error that a memory or a line has too. A word counts only if all its terms are there, so
 * that nothing is logged which the store does not already hold.
 */
function sharedWords(
  { engine }: Pick<InjectionTarget, "engine">,
  text: string,
  { entry, line = "" }: { entry: { id: string; doc?: number }; line?: string },
): string[] {
  const held = new Set(entry.doc === undefined ? termsOf(line) : indexedTerms(engine.catalog.db, entry.doc).split(" "));
  const part = text.slice(0, MOST_READ);
  const words = /^[\0-\x7f]*$/.test(part)
    ? (part.match(PLAIN_WORDS) ?? [])
    : [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(part)].map(({ segment }) => segment);
  const shared = new Map<string, string>();
  for (const word of words) {
    const terms = termsOf(word, "query");
    const isShared = terms.some((term) => !STOP_WORDS.has(term)) && terms.every((term) => held.has(term));
    if (isShared && !TOO_SHORT.test(word) && !shared.has(terms.join())) shared.set(terms.join(), word);
  }
  return [...shared.values()].slice(0, MOST_WORDS).filter((word) => engine.redact(word).text === word);
}

/** The offers, each with the words of `text` that brought it. */
export const withWords = <Offered extends Parameters<typeof sharedWords>[2]>(
  target: InjectionTarget,
  text: string,
  offers: Offered[],
): Offered[] => offers.map((offer) => ({ ...offer, words: sharedWords(target, text, offer) }));
