// Tells which language other than English a text is in, without loading that language's stemmer.
import { createRequire } from "node:module";
import { lazy } from "../../model/lazy.ts";
import type { SNOWBALL } from "./snowball.ts";
import { STOP_WORDS } from "./stop-words.ts";

export type Language = keyof typeof SNOWBALL;

const loaded = lazy((): typeof SNOWBALL => createRequire(import.meta.url)("#snowball").SNOWBALL);

/** A language's stemmer and stop words. They are loaded on first use, which English text never comes to. */
export function snowball(language: Language): (typeof SNOWBALL)[Language] {
  return loaded()[language];
}

/** What gives away each language of the Latin alphabet: letters, and frequent words that English and code lack. */
const SIGNS = {
  dutch: [
    /[ëï]/,
    "de het een niet voor naar zijn wordt worden ook maar dat deze bij wij geen altijd nooit elke moet moeten van",
  ],
  french: [
    /[àâçèéêëîôùûœ]/,
    "de la le les des du une est sont pas dans avec que qui nous sur avant toujours jamais chaque doit et au aux",
  ],
  german: [
    /[äöüß]/,
    `der die das und ist sind nicht wir ein eine einen dem den des mit von vor nach bei beim auf aus wird werden
    zu zum zur im immer nie nur kein keine jede jeden jedem muss`,
  ],
  italian: [/[àèéìòù]/, "il la le gli di che una sono della delle dei degli nel nella alla prima dopo sempre mai ogni"],
  portuguese: [
    /[ãõáàâçéêíóôú]/,
    "de da das dos que uma para pelo pela ao aos antes depois sempre nunca cada deve devem foi sem",
  ],
  spanish: [/[ñáéíóú]/, "de el la los las que una para por se sobre antes siempre nunca cada debe deben hay"],
  turkish: [/[çğıİöşü]/, "bir ve bu ile icin sonra olarak olan daha gibi kadar asla zaman yok sadece"],
} satisfies Partial<Record<Language, [letters: RegExp, words: string]>>;

/** Russian needs no guess: a word in Cyrillic letters is stemmed as Russian. */
export const LATIN_LANGUAGES = Object.keys(SIGNS) as (keyof typeof SIGNS)[];

/** This many signs show a language however much English surrounds them, as in a German prompt with an English reply. */
const ENOUGH_SIGNS = 3;

/** One quick search, which spares most English text the count. */
const anySign = lazy(() => {
  const words = Object.values(SIGNS).flatMap(([, frequent]) => frequent.split(/\s+/));
  return new RegExp(`[\\xc0-\\u017f]|\\b(?:${words.join("|")})\\b`, "i");
});

/** The distinct words that stand by themselves: not "MIT", nor the "de" of `example.de`. */
const looseWords = (text: string): string[] => [
  ...new Set(
    text.match(/(?<!\S)[A-Za-z\xc0-\u017f][a-z\xdf-\u017f]+(?=[,.:;!?]?(?!\S))/g)?.map((word) => word.toLowerCase()),
  ),
];

const englishAmong = (words: string[]): number => words.filter((word) => STOP_WORDS.has(word)).length;

/** The languages of the Latin alphabet that `text` shows most signs of. Empty for English, and where it has no sign. */
export function languagesOf(text: string): Language[] {
  if (!anySign().test(text)) return [];
  const words = looseWords(text);
  const scores = LATIN_LANGUAGES.map((language) => {
    const [letters, frequent] = SIGNS[language];
    const known = frequent.split(/\s+/);
    return words.filter((word) => letters.test(word) || known.includes(word)).length;
  });
  const best = Math.max(...scores);
  const isShown = best >= ENOUGH_SIGNS || ENOUGH_SIGNS * best > englishAmong(words);
  return isShown ? LATIN_LANGUAGES.filter((_, index) => scores[index] === best) : [];
}

/** One stop word is too few, since "in" and "her" are words of other languages too. */
export const isPlainlyEnglish = (text: string): boolean =>
  englishAmong(looseWords(text)) >= 2 && languagesOf(text).length === 0;
