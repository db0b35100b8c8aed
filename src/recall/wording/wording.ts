// Reduces English text to a standard form, so that two wordings of one statement compare as equal.
import { splitSentences } from "../../model/sentences.ts";
import { FILLERS, JOINERS, LEAD_IN, NEGATIONS, PHRASES, standardForm } from "./lexicon.ts";

/** What was left out just before a word. */
interface Dropped {
  /** "Is" or "are". */
  followsCopula: boolean;
  /** "A" or "an". */
  followsIndefinite: boolean;
}

export interface Word extends Dropped {
  /** Code and names as they are spelled, and anything else in its standard form. */
  text: string;
  /** An identifier, path, flag or number. */
  isName: boolean;
  endsClause: boolean;
}

/** Code and quotations, in which every word counts as it is spelled. */
const CODE = /(`{1,3}[^`]+`{1,3}|"[^"\n]+"|(?<!\S)'[^'\n]+'(?!\w))/;
const COMPOUND = /^[A-Za-z][a-z]*(?:-[a-z]+)+$/;
const EMPHASIS = /^(?:NOT|NEVER|ALWAYS|MUST|ONLY|DO|NO|ALL)$/;
const WRAPPING = /^[("'“‘]+|(?<![)"'”’,:，])[)"'”’,:，]+$/g;

/** Not a constant, since a pattern with Unicode classes is slow to make, and hooks load this file. */
const isPlain = (word: string): boolean => /^\p{L}[\p{Ll}\p{Lo}\p{M}]*$/u.test(word);

function addWord(sentence: Word[], state: Dropped, text: string, isName: boolean): void {
  sentence.push({ text, isName, ...state, endsClause: false });
  state.followsCopula = state.followsIndefinite = false;
}

function endClause(sentence: Word[]): void {
  const last = sentence.at(-1);
  if (last) last.endsClause = true;
}

function addProse(sentence: Word[], state: Dropped, prose: string): void {
  for (const token of prose.split(/\s+/)) {
    const bare = token.replace(WRAPPING, "");
    for (const word of COMPOUND.test(bare) ? bare.split("-") : [bare]) {
      if (/^[-–—]?$/.test(word)) continue;
      const isFirst = sentence.length === 0;
      // In "plan A" and "the Delete button", the capital makes a name.
      const isProper = !isFirst && /^\p{Lu}/u.test(word) && !EMPHASIS.test(word);
      const lower = word.toLowerCase();
      const standard = standardForm(lower);
      if (!isPlain(word) && !EMPHASIS.test(word)) addWord(sentence, state, word, true);
      else if (isProper) addWord(sentence, state, lower, false);
      else if (lower === "is" || lower === "are") state.followsCopula = true;
      else if (lower === "a" || lower === "an") state.followsIndefinite = true;
      // "You must run it" is "run it", but "it must be fixed" is not "it is fixed".
      else if (!FILLERS.has(lower) && !(isFirst && standard === "must")) addWord(sentence, state, standard, false);
    }
    if (/[,:，]$/.test(token)) endClause(sentence);
  }
}

/** A mark that carries meaning stays: a question's, that of `save!` before lower case, and the "." of `git add .`. */
function withoutStop(sentence: string, next = ""): string {
  return sentence.replace(/^ [a-z]/.test(next) ? /(?<!\s)[.;]$|[。！；]$/ : /(?<!\s)[.;!]$|[。！；]$/, "");
}

function sentencesOf(text: string): Word[][] {
  const sentences: Word[][] = [];
  const state: Dropped = { followsCopula: false, followsIndefinite: false };
  let sentence: Word[] = [];
  const plain = text
    .normalize()
    .replaceAll("’", "'")
    .replace(/\*\*([^*\s/][^*]*)\*\*/g, "$1")
    .trim()
    .replace(LEAD_IN, "");
  for (const [index, part] of plain.split(CODE).entries()) {
    if (index % 2 === 1) {
      for (const word of part.slice(1, -1).match(/[^\s`]+/g) ?? []) addWord(sentence, state, word, true);
      continue;
    }
    // The stop that follows code needs something before it, as any other has.
    const prose = PHRASES.reduce((rest, [phrase, standard]) => rest.replace(phrase, standard), `"${part}`);
    // The space lets a stop at the very end count.
    const pieces = splitSentences(`${prose} `, { atSemicolons: true, verbatim: true });
    for (const [position, piece] of pieces.entries()) {
      if (position > 0) {
        sentences.push(sentence);
        sentence = [];
      }
      addProse(sentence, state, withoutStop(piece, pieces[position + 1]));
    }
  }
  return [...sentences, sentence].filter(({ length }) => length > 0);
}

/** "Before Y, X" becomes "X before Y", and "Y, so X" becomes "X because Y". */
function inPlainOrder(sentence: Word[]): Word[] {
  endClause(sentence);
  const split = sentence.findIndex(({ endsClause }) => endsClause) + 1;
  const [front, rest] = [sentence.slice(0, split), sentence.slice(split)];
  const [next] = rest;
  if (!next || rest.slice(0, -1).some(({ endsClause }) => endsClause)) return sentence;
  if (front[0]?.text === "when" && next.text === "then") rest.shift();
  if (JOINERS.has(front[0]?.text ?? "")) return [...rest, ...front];
  return next.text === "so" ? [...rest.slice(1), { ...next, text: "because" }, ...front] : sentence;
}

export const spell = (words: Word[]): string => words.map(({ text }) => text).join(" ");

/**
 * The words that carry a text's meaning, in a standard form and order.
 * Every name, number and negation stays, and so does each word that the lexicon does not know.
 */
export function wordingOf(text: string): Word[] {
  return sentencesOf(text).flatMap(inPlainOrder);
}

/** Equal for two texts that say the same. Punctuation counts only where it ends the reach of a negation. */
export function meaningOf(words: Word[]): string {
  let isNegated = false;
  const spelled = words.map(({ text, endsClause }) => {
    isNegated ||= NEGATIONS.has(text);
    const endsNegation = isNegated && endsClause;
    isNegated &&= !endsClause;
    return endsNegation ? `${text}\n` : text;
  });
  return spelled.join(" ").trimEnd();
}
