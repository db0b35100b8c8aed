// The stems of words in the Latin alphabet's other languages. A text has them besides its terms, and they carry a mark,
// so a wrong guess at its language loses no match, and no English word is taken for one of them.
import { isPlainlyEnglish, type Language, languagesOf, snowball } from "./languages.ts";
import { termsOf, withoutAccents } from "./terms.ts";

/** No term has this character, and FTS5 reads it as a letter. */
export const STEM_MARK = "§";

/** A text holds this for each of its languages, so that a query can see which ones a store has. */
export const languageTerm = (language: Language): string => `${STEM_MARK}${STEM_MARK}${language}`;

/** In these languages one pass of the stemmer leaves a word's forms apart: "fatura" gives "fatur", but "faturalar" gives "fatura". */
const STEMMED_REPEATEDLY: Language[] = ["turkish", "portuguese"];
const SHORTEST_STEM = 3;
const LONGEST_WORD = 64;

const WORD = /[a-z\xc0-\xd6\xd8-\xf6\xf8-\u017f\u0401-\u0451']+/gi;
const RUSSIAN = /[\u0401-\u0451]/;

const wordsOf = (text: string): string[] => text.normalize("NFKC").replaceAll("’", "'").match(WORD) ?? [];

/** The word without what an apostrophe joins to it, as in "l'application" and "Redis'te". */
function bareWord(word: string, language: Language): string {
  const longest = word.split("'").reduce((a, b) => (b.length > a.length ? b : a));
  return longest
    .slice(0, LONGEST_WORD)
    .replaceAll("İ", "i")
    .toLocaleLowerCase(language === "turkish" ? "tr" : "en");
}

function stemOf(word: string, language: Language): string {
  const isRepeated = STEMMED_REPEATEDLY.includes(language);
  const cut = (whole: string): string => {
    const stem = snowball(language).stem(whole);
    if (stem.length < SHORTEST_STEM) return whole;
    return isRepeated && stem.length < whole.length ? cut(stem) : stem;
  };
  const stem = withoutAccents(cut(bareWord(word, language)));
  return STEM_MARK + (isRepeated ? cut(stem) : stem);
}

const isStopWord = (word: string, languages: Language[]): boolean =>
  languages.some((language) => snowball(language).stopWords.has(bareWord(word, language)));

function stemsOfWord(word: string, languages: Language[]): string[] {
  if (word.length < SHORTEST_STEM || RUSSIAN.test(word)) return [];
  return [...new Set(languages.map((language) => stemOf(word, language)))];
}

/** What an index keeps of a text besides its terms. Empty for English. */
export function stemsOf(text: string): string[] {
  const languages = languagesOf(text);
  if (languages.length === 0) return [];
  return [...languages.map(languageTerm), ...wordsOf(text).flatMap((word) => stemsOfWord(word, languages))];
}

/**
 * For each of a query's terms, its word's stems in each language that a store has, since a query is often too short to
 * tell its own. Where it can be told, the terms of that language's stop words are given too.
 */
export function queryStems(text: string, stored: Language[]): { stems: Map<string, string[]>; stopTerms: string[] } {
  const languages = stored.length === 0 || isPlainlyEnglish(text) ? [] : stored;
  const own: Language[] = languages.length > 0 ? languagesOf(text) : [];
  if (RUSSIAN.test(text)) own.push("russian");
  const stems = new Map<string, string[]>();
  const stopTerms: string[] = [];
  for (const word of languages.length + own.length > 0 ? new Set(wordsOf(text)) : []) {
    const [term, ...parts] = termsOf(word, "query");
    if (!term || parts.length > 0) continue;
    if (isStopWord(word, own)) stopTerms.push(term);
    else stems.set(term, [...(stems.get(term) ?? []), ...stemsOfWord(word, languages)]);
  }
  return { stems, stopTerms };
}
