// The sentence splitter. The hashes of typed sentences are stored, so what it does without options must not change.
// Three other stored formats have a fixed rule of their own: default titles, purged sentences and statement keys.

/** Code and quotations, inside which no sentence ends. */
const QUOTED =
  /`[^`\n]{1,400}`|"[^"\n]{1,600}"|“[^“”\n]{1,600}”|「[^「」\n]{1,300}」|(?<!\w)['‘]\w[^'’\n]{1,400}['’](?!\w)/g;
const STOP = /(?<!\b(?:e\.g|i\.e|vs|etc)|\.)[.!?]\**(?=\s)|[。！？]/.source;
const ANY_STOP = /[.!?…]\**(?=\s)|[。！？]/.source;
const SEMICOLON = /;(?=\s)|；/.source;
const BEFORE_PARAGRAPH_OR_ITEM = /\n(?=[^\S\n]*[\n*\d-])/.source;

/** The text with its code and quotations blanked, at the same offsets. Their words are not the writer's own. */
export const withoutQuotations = (text: string): string => text.replace(QUOTED, (quoted) => "_".repeat(quoted.length));

interface SplitOptions {
  /** A sentence may run over several lines. Otherwise each line's end is a sentence's end. */
  wrapped?: boolean;
  /** Every stop ends a sentence: also an ellipsis, an abbreviation's, and one in code or a quotation. */
  atEveryStop?: boolean;
  /** A semicolon ends a sentence. */
  atSemicolons?: boolean;
  /** Nothing is trimmed or dropped, so the pieces add up to the text. The last is what follows the last stop. */
  verbatim?: boolean;
}

export function splitSentences(text: string, options: SplitOptions = {}): string[] {
  const { wrapped, atEveryStop, atSemicolons, verbatim } = options;
  const stops = [atEveryStop ? ANY_STOP : STOP, wrapped ? BEFORE_PARAGRAPH_OR_ITEM : "\n"];
  if (atSemicolons) stops.push(SEMICOLON);
  const searched = atEveryStop ? text : withoutQuotations(text);
  const ends = [...searched.matchAll(new RegExp(stops.join("|"), "g"))].map((end) => end.index + end[0].length);
  const pieces = [0, ...ends].map((start, at) => text.slice(start, ends[at]));
  return verbatim ? pieces : pieces.map((piece) => piece.trim()).filter(Boolean);
}

export const isQuestion = (sentence: string): boolean => /[?？][^\w?？]*$/.test(sentence);
