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

interface Line {
  entry: { id: string; doc?: number };
  line?: string;
}

/** The words of a text that could bring a line, each with its terms. Of words with the same terms, the first is kept. */
function tellingWords(text: string): { word: string; terms: string[] }[] {
  const part = text.slice(0, MOST_READ);
  const words = /^[\0-\x7f]*$/.test(part)
    ? (part.match(PLAIN_WORDS) ?? [])
    : [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(part)].map(({ segment }) => segment);
  const byTerms = new Map<string, { word: string; terms: string[] }>();
  for (const word of new Set(words)) {
    const terms = termsOf(word, "query");
    const isTelling = terms.some((term) => !STOP_WORDS.has(term)) && !TOO_SHORT.test(word);
    if (isTelling && !byTerms.has(terms.join())) byTerms.set(terms.join(), { word, terms });
  }
  return [...byTerms.values()];
}

/**
 * The offers, each with the words of a prompt or an error that it has too. A word counts only if all its terms are
 * there, so that nothing is logged which the store does not already hold.
 */
export function withWords<Offered extends Line>(
  { engine }: InjectionTarget,
  text: string,
  offers: Offered[],
): Offered[] {
  const telling = offers.length > 0 ? tellingWords(text) : [];
  return offers.map((offer) => {
    const { entry, line = "" } = offer;
    const held = new Set(
      entry.doc === undefined ? termsOf(line) : indexedTerms(engine.catalog.db, entry.doc).split(" "),
    );
    const shared = telling.filter(({ terms }) => terms.every((term) => held.has(term))).slice(0, MOST_WORDS);
    return { ...offer, words: shared.map(({ word }) => word).filter((word) => engine.redact(word).text === word) };
  });
}
