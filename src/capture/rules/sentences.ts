export interface Sentence {
  text: string;
  /** The text in lower case with quotations and code blanked, at the same offsets. Cues are looked for here. */
  plain: string;
}

const QUOTED =
  /`[^`]{1,400}`|"[^"]{1,600}"|“[^“”]{1,600}”|「[^「」]{1,300}」|«[^«»]{1,600}»|(?<!\w)'[^']{1,200}'(?!\w)/g;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc))[.!?](?=\s)(?! (?:ever|always)(?:[.!]|$))|[。！？]/g;

export function sliceOf({ text, plain }: Sentence, start: number, end?: number): Sentence {
  return { text: text.slice(start, end), plain: plain.slice(start, end) };
}

export function sentencesOf(text: string): Sentence[] {
  // The dotted capital I is the one letter that grows in lower case.
  const lower = text.replaceAll("İ", "i").toLowerCase();
  const line = { text, plain: lower.replace(QUOTED, (quoted) => "q".repeat(quoted.length)) };
  const ends = [...line.plain.matchAll(SENTENCE_END)].map(({ index }) => index + 1);
  return [0, ...ends].flatMap((start, at) => {
    const sentence = sliceOf(line, start, ends[at]);
    const indent = sentence.text.search(/\S/);
    return indent < 0 ? [] : [sliceOf(sentence, indent)];
  });
}
