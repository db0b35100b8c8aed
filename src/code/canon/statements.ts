// Reduces instructions to keys, by which a memory that repeats one is known.
// Hooks run this, so it keeps to ASCII patterns, which compile at once.

const FRAMING =
  /^(?:remember|note|rule|important|reminder)(?: that|:)|\b(?:in|for) this (?:repo|repository|project|codebase)\b|\b(?:make|be) sure to\b/g;
const NEGATION = /\b(?:do not|does not|don't|doesn't|dont|mustn't|shouldn't|never)\b/g;
const FILLER = /^(?:an?|the|please|always|we|you|our|is|are|be|must|should)$/;
/** Part of the stored format, so not `splitSentences`: a hub keeps hashes of the keys that its members' machines made. */
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc))[.!;][*_]{0,2}\s+|[。！；]|\n/;

/**
 * The same for two wordings of one statement. Only case, markup and filler are dropped:
 * every name, number and negation stays, and so does their order.
 */
export function statementKey(text: string): string {
  const words = text
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/^\s*(?:[-*+>]|\d+[.)])\s+/, "")
    .replace(/`|\*\*/g, "")
    .replace(FRAMING, " ")
    .replace(NEGATION, "not")
    .split(/\s+/)
    .map((word) => word.replace(/^["'(“]+|(?<![.,;:!"')”。])[.,;:!"')”。]+$/g, ""));
  // A last "a" is a name, as in "plan A".
  return words
    .filter((word, at) => !/^[-–—]?$/.test(word) && (!FILLER.test(word) || (word === "a" && at === words.length - 1)))
    .join(" ");
}

export function sentenceKeys(text: string): string[] {
  return text.split(SENTENCE_END).map(statementKey).filter(Boolean);
}

/** Every statement that a passage makes: all of it, each sentence, and each sentence without its label or reason. */
export function statementsOf(passage: string, isProhibition: boolean): string[] {
  const forms = [passage, ...passage.split(SENTENCE_END)].flatMap((sentence) => {
    const unlabelled = sentence.replace(/^\*\*[^*]{1,40}(?::\*\*|\*\*:)\s+/, "");
    return [sentence, unlabelled, unlabelled.replace(/(?:, (?:never|not|so)| because) .*/, "")];
  });
  const keys = forms.map(statementKey).filter(Boolean);
  return [...new Set(keys.map((key) => (isProhibition && !/^(?:not|no|avoid) /.test(key) ? `not ${key}` : key)))];
}

const longWordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]{5,}/g) ?? [];

/** The long words that a restatement of these statements could hold, those that `statementKey` drops included. */
export function vocabularyOf(statements: string[]): string {
  return [...new Set([FRAMING.source, NEGATION.source, FILLER.source, ...statements].flatMap(longWordsOf))].join(" ");
}

/** A quick test that every restatement passes, and few other texts. */
export function usesOnly(vocabulary: string, text: string): boolean {
  return longWordsOf(text).every((word) => vocabulary.includes(word));
}
