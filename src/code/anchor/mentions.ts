// Picks out of a memory's text the names, numbers and quotations that may refer to code.
import { speaksOfAbsence } from "../../model/absence.ts";
import { splitSentences } from "../../model/sentences.ts";
import { wordsOf } from "../claims/kinds.ts";
import { commandSpans } from "../claims/name.ts";
import { isExample } from "../claims/tense.ts";
import { type Range, type Text, without } from "../claims/text.ts";
import { bareName, markOf, tokensOf } from "../tokens.ts";
import { CALL_WORDS, isClaimWord, isSentenceWord, KIND_WORDS } from "./cues.ts";

const MOST_MENTIONS = 400;
const LONGEST_QUOTE = 200;
const BLANKED = "    ";

/** A sentence, with those after it that go on about "it". */
export interface Passage extends Range {
  text: string;
  /** The plain words, in lower case. */
  words: string[];
}

/** A word, name, number or quoted text in a memory. */
export interface Mention {
  text: string;
  /** The last part of a dotted name, and the parts before it. */
  name: string;
  qualifiers: string[];
  /** The mark that ends the name, where quotes show that it is no punctuation. */
  mark?: string | undefined;
  /** `code`: written as code, by its quotes, case or punctuation. `word`: it may well be plain English. */
  form: "code" | "word" | "literal";
  isQuoted: boolean;
  /** Where it stands in its passage. */
  at: number;
  /** What stands in the parentheses right after it. */
  args?: string | undefined;
  /** The mention whose parentheses it stands in. */
  within?: Mention | undefined;
  before: string[];
  after: string[];
  passage: Passage;
}

const QUOTED = /(?<!`)`+([^`]+)`+|"([^"\n]*)"|“([^“”\n]*)”|(?<![\w)`])'([^'\n]*)'(?!\w)/g;
const ITEM =
  /[#@$]?[A-Za-z_][\w$]*(?:(?:\.|::|#|->|\\(?=[A-Z]))[A-Za-z_$][\w$]*)*|(?<![\w.])\d+(?:,\d{3})*(?:[._]\d+)*/g;
const LOOKS_LIKE_CODE = /[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|_|\$|\w\w(?:\.|::|#|->)\w|\w(?:\.|::)\w\w/;
const IS_NAME = /^[#@$\\]?[A-Za-z_][\w$-]*(?:(?:\.|::|#|->|\\(?=[A-Z]))[A-Za-z_$][\w$]*)*[?!]?$/;

const REFERS_BACK = /^(It|Its|This|That|The (value|param|arg|sign)\w*)\b/;
const STARTS_IN_LOWER_CASE = /^(?!\w*[A-Z_(])[a-z]/;

/**
 * Whether a stop parts two claims. Chinese and Japanese put no space after one, and often leave out the subject, so
 * their sentences stay together. So do those around a stop that ended nothing, as in "save! raises".
 */
const isBreak = (before: string, after: string): boolean =>
  before.endsWith("\n") ||
  (/[.!?。]$/.test(before) && /^\s/.test(after) && !STARTS_IN_LOWER_CASE.test(after.trimStart()));

function passagesOf(text: string): Passage[] {
  const pieces = splitSentences(text, { wrapped: true, atEveryStop: true, verbatim: true });
  const starts = [0];
  let [end, isInCode] = [0, false];
  for (const [at, piece] of pieces.entries()) {
    const endsHere = isBreak(pieces[at - 1] ?? "", piece) && piece.trim() !== "";
    if (endsHere && !isInCode && !REFERS_BACK.test(piece.trimStart())) starts.push(end);
    end += piece.length;
    if (piece.split("`").length % 2 === 0) isInCode = !isInCode;
  }
  return starts.map((start, at) => {
    const range = { start, end: starts[at + 1] ?? end };
    // A blanked path leaves its quotes and its line number behind.
    const said = text.slice(range.start, range.end).replace(/[`"'] +[`"']|(?<= ):\d+\b/g, BLANKED);
    return { ...range, text: said.replace(/(?<= )(#|::|:)(?=\w)/g, "").trimStart(), words: [] };
  });
}

/** Where the parentheses that open at `start` close. */
function closing(text: string, start: number): number | undefined {
  for (let at = start, depth = 0; at < Math.min(text.length, start + 600); at++) {
    depth += Number(text[at] === "(") - Number(text[at] === ")");
    if (depth === 0) return at;
  }
  return undefined;
}

function scan(passage: Passage): Mention[] {
  const { text } = passage;
  const quotes = [...text.matchAll(QUOTED)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
    content: match
      .slice(1)
      .join("")
      .trim()
      .replace(/^(\*+|\.{3}|&)(?=\w+$)/, ""),
    isCode: match[0].startsWith("`"),
  }));
  const mentions: Mention[] = [];
  const add = (spelling: string, form: Mention["form"], at: number, more: Partial<Mention> = {}): Mention => {
    const parts = form === "literal" ? [spelling] : spelling.split(/(?<=.)(?:\.|::|#|->|\\)/).map(bareName);
    const qualifiers = parts.slice(0, -1).filter((part) => !/^(prototype|this|self|module|exports)$/.test(part));
    const mention = {
      text: spelling,
      name: parts.at(-1) ?? "",
      qualifiers,
      form,
      isQuoted: quotes.some(({ start, end }) => start < at && at < end),
      at,
      before: [],
      after: [],
      passage,
      ...more,
    };
    mentions.push(mention);
    return mention;
  };

  let call: { mention: Mention; end: number } | undefined;
  let skipTo = 0;
  for (const { 0: item, index } of text.matchAll(ITEM)) {
    if (mentions.length >= MOST_MENTIONS) break;
    if (index < skipTo || (/^[st]$/.test(item) && /['’]/.test(text[index - 1] ?? ""))) continue;
    const quote = quotes.find(({ start, end }) => start < index && index < end);
    const within = call && index < call.end ? call.mention : undefined;
    // Quoted text that is neither a name nor an expression is one piece: a command, a message, a route.
    const isWhole =
      quote && !/[(=]|^\w+ ?:/.test(quote.content) && !(IS_NAME.test(quote.content) && !quote.content.includes("-"));
    if (quote && isWhole && quote.content.length <= LONGEST_QUOTE) {
      const isCalledName = quote.isCode && IS_NAME.test(quote.content);
      add(quote.content, isCalledName ? "code" : "literal", index);
      if (!quote.isCode || isCalledName || !/\s/.test(quote.content)) skipTo = quote.end;
      else quote.content = "=";
      if (index < skipTo) continue;
    }
    if (/^\d/.test(item)) {
      add(item.replaceAll(",", ""), "literal", index, { within });
      continue;
    }
    const end = text[index + item.length] === "(" ? closing(text, index + item.length) : undefined;
    const args = end === undefined ? undefined : text.slice(index + item.length + 1, end);
    const isCode =
      quote !== undefined || within !== undefined || (args !== undefined && args !== "s") || LOOKS_LIKE_CODE.test(item);
    const mark = quote?.content.slice(0, -1) === item ? markOf(quote.content) : undefined;
    const mention = add(item, isCode ? "code" : "word", index, { args, within, mark });
    if (end !== undefined && !within) call = { mention, end };
    if (!isCode) passage.words.push(item.toLowerCase());
  }

  const outer = mentions.filter(({ within }) => !within);
  const spell = (some: Mention[]): string[] =>
    some.map(({ text, form }) => (form === "word" ? text.toLowerCase() : ""));
  outer.forEach((mention, index) => {
    mention.before = spell(outer.slice(Math.max(0, index - 3), index)).reverse();
    mention.after = spell(outer.slice(index + 1, index + 4));
  });
  return mentions;
}

export function mentionsIn(text: string): Mention[] {
  const mentions: Mention[] = [];
  for (const passage of passagesOf(text)) if (mentions.length < MOST_MENTIONS) mentions.push(...scan(passage));
  return mentions;
}

/** The mentions in a text, apart from its commands and the words that other claims have `taken`. */
export const mentionsOf = (text: Text, taken: Range[]): Mention[] =>
  mentionsIn(without(text.content, [...taken, ...commandSpans(text)]));

export const commandMentions = (text: Text): Mention[] =>
  commandSpans(text).flatMap((span) => mentionsIn(`\`${wordsOf(text, span)}\``).slice(0, 1));

/** Whether the text speaks of it as gone, as something to avoid, or as a mere example. */
export const isAbsent = ({ passage, at }: Mention): boolean =>
  speaksOfAbsence(passage.text, at) || isExample(passage.text, at);

/** Whether a path follows it, as in "parse in a.js" or "parse (a.js)". */
export const isBeforePath = ({ passage, at, text }: Mention): boolean =>
  /^[:,]?(?: [a-z]+)? \(? {3}/.test(passage.text.slice(at + text.length, at + text.length + 20));

/** Whether a word stands as a name does: after a verb or a preposition, with no article, and at the end of its clause. */
export const standsAsName = (mention: Mention): boolean =>
  /^[a-z]{4,}$/.test(mention.text) &&
  !isProse(mention) &&
  !/^(the|an?|its|their|this|that|each|every|any|no|and|or)$/.test(mention.before[0] ?? "the") &&
  /^\s*(?:[.,;]|$)/.test(
    mention.passage.text.slice(mention.at + mention.text.length, mention.at + mention.text.length + 20),
  ) &&
  !/[,:-] ?$/.test(mention.passage.text.slice(Math.max(0, mention.at - 2), mention.at));

/** Whether it is written as code, and not merely capitalised as "GitHub" is. */
export const isWrittenAsCode = ({ form, isQuoted, within, args, text }: Mention): boolean =>
  form !== "word" && (isQuoted || within !== undefined || args !== undefined || !/^[A-Z][A-Za-z\d]*$/.test(text));

export const phraseOf = (mention: Mention): string[] => tokensOf(mention.text.replace(/(?<=\w)#(?=\w)/, "."));

export const isProse = ({ form, text }: Mention): boolean => form === "word" && isSentenceWord(text.toLowerCase());

const skipFillers = (words: string[]): string[] =>
  words.filter((word) => !/^(the|a|an|to|on|into|out|off|function|method|helper)$/.test(word));

/** "calls X", or "X is called": something that another symbol uses, rather than the sentence's subject. */
export function isObjectOfCall({ before, after }: Mention): boolean {
  const [verb = "", earlier] = skipFillers(before);
  const isActive =
    CALL_WORDS.has(verb) && !/^(call|calling|invoke|invoking|use|using)$/.test(verb) && !/ed$/.test(verb);
  const isNominal = verb === "call" && before[0] === "to" && earlier !== "you";
  return (
    isActive ||
    isNominal ||
    (/^(is|gets|are)$/.test(after[0] ?? "") &&
      CALL_WORDS.has(after[1] ?? "") &&
      /^(by|from|in|inside|within)$/.test(after[2] ?? ""))
  );
}

/** Whether the words around a plain word say that it is a name: "the total function", "render takes". */
export function isPresentedAsName(mention: Mention): boolean {
  const [previous = "", next = "", second = ""] = [mention.before[0], ...mention.after];
  if (isProse(mention)) return false;
  if (KIND_WORDS.has(next) || KIND_WORDS.has(previous)) return true;
  return (next.endsWith("s") && isClaimWord(next)) || (next === "is" && isClaimWord(second));
}
