/** Code and quotations, inside which no sentence ends. */
const QUOTED =
  /`[^`\n]{1,400}`|"[^"\n]{1,600}"|“[^“”\n]{1,600}”|「[^「」\n]{1,300}」|(?<!\w)['‘]\w[^'’\n]{1,400}['’](?!\w)/g;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc)|\.)[.!?]\**(?=\s)|[。！？\n]/g;

/** The text with its code and quotations blanked, at the same offsets. Their words are not the writer's own. */
export const withoutQuotations = (text: string): string => text.replace(QUOTED, (quoted) => "_".repeat(quoted.length));

/** A line's end is a sentence's end too. */
export function splitSentences(text: string): string[] {
  const ends = [...withoutQuotations(text).matchAll(SENTENCE_END)].map((end) => end.index + end[0].length);
  return [0, ...ends].map((start, at) => text.slice(start, ends[at]).trim()).filter(Boolean);
}

export const isQuestion = (sentence: string): boolean => /[?？]\W*$/.test(sentence);
