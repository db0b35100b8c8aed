// Reads how the text between a secret's name and a value links the two.
import { isIdentified } from "./identifiers.ts";
import { type Label, wordsOf } from "./secret-names.ts";
import type { Suspect } from "./suspect-words.ts";

/**
 * `stated`: the syntax or the sentence gives the value as the name's own. `paired`: it comes straight after a user's name.
 * `argument`: it is given to the same call or command. `near`: they only share a line, or it stands alone below.
 */
export type Link = "stated" | "paired" | "argument" | "near";

/** How far a name reaches, in characters and in words. */
export const REACH = 160;
const REACH_WORDS = 16;
const LOGIN_REACH_WORDS = 9;

const LINE_BREAK = /\r?\n|(?<!\\)\\+n/;
const WORD = /[A-Za-z\u00c0-\u1fff]+|[\u3040-\ud7af]{1,2}/g;
const MARKER = /\[redacted:[^[\]]*\]/g;
const wordCount = (text: string): number => text.match(WORD)?.length ?? 0;

/** Words that may stand before a value on a line of its own, or in the field after the one that names it. */
const FILLER =
  /^(?:(?:new|the|it|its|s|is|value|default|result|string|text|data|env|type|secure|sensitive|true|bash|sh|\d)(?: |$))*$/;
/** A noun after a name makes that name an adjective, as in "the token bug" and "password reset". */
const NOUN_FOLLOWS =
  /^[ -](?!(?:is|was|are|s|be|will|should|must|has|for|of|on|to|in|from|at|with|as|and|that|which|i|we|you|they|it|here|below|now|instead|again|also|just|still|itself|value|code|number|prod|api|but|if|so|or|because|when|then|since|until|please|too|there|only|isn|doesn|does|didn|works|by|after|before|[a-z]+(?:ed|ly))\b)[a-z]+\b/i;
/** What leads straight to a value: "the token for staging is", "key:", "rotated to". */
const LEADS_TO_VALUE =
  /(?:\b(?:is|was|are|be|to|with|now|use|try|typ(?:e|ing)|enter|still|just|currently|actually)|['’]s|\.\.\.|[:=：>—–→]| -)[\W_]{0,400}$/;
const FOREIGN_LEADS_TO_VALUE =
  /(?:[ '’](?:ist|war|lautet|ni|es|era|est|é|è|sono|är|er|on|je|jest|este|là|adalah)|[:=])[\s"'`*«„“]*$|[^\0-\u024f]\W{0,400}$/i;
/** In code, a name leads through calls to a quoted value, or through a flag to its argument. */
const CODE_LEADS_TO_VALUE =
  /^(?: ?:?=)? ?(?!\.(?:en|de)code)\S{1,24}["'`{]$|\b(?:VALUE|DEFAULT) ["']$| (?:--(?:body|value|data|string|plaintext|secret-string)|\/[a-z]{1,2})[ =]["']?$|^(?: [\w-]+){0,2} (?:<<< ?)?["']$/;
const AFTER_USER = /\S \/ \W{0,2}$|\w:$|["']\s*[,.]\s*\\?["']$|\bas \W{0,2}[\w@.-]+\W{0,2} (?:with|and|using) \W{0,2}$/;
const ARGUMENT = /[^\s,(][ \t]*,\s*\\?["'`]$|\(["']$|\w[/%]$|\b(?:type|enter|and|with) \W{0,2}$|\w" "$|^send "$/;
/** Between a value and a name that follows it: "X as the password", "X is my key". */
const NAME_FOLLOWS =
  /^["'`*]{0,2}(?: (?:as|is|was|als|ist|como|es|comme|est|come|jako|как)\b|,? ?\w+: ?@?["']| TO | ?\(|[\w.();]{0,20} *(?:#|\/\/)| ?[是作为為はがを를을은는])[^\n.,;]{0,36}$/;
const PIPE_FOLLOWS = /^["']? ?\|[^\n|]{0,80}$/;
const ENDS_LINE = /^(?:\\r)?[^\w\n]{0,40}(?:<\/\w+>)?[ \t\r]*(?:\\*\n|\\+n|$)/;

export const leadOf = (text: string, { start }: Suspect): string => text.slice(Math.max(0, start - 96), start);

const isFiller = (text: string): boolean => FILLER.test(wordsOf(text.replace(MARKER, "")));

function isStated({ isForeign }: Label, gap: string): boolean {
  const endsSentence = /(?<!\.)[.!]\s/.test(gap);
  const hasOtherField = /^\W*[:=]\s*["']?\w[^,;]*[,;] ?["']?\w+["']? ?[:=]/.test(gap);
  if (endsSentence || hasOtherField) return false;
  if (wordCount(gap) === 0) return true;
  if (isForeign || /[\u00c0-\u1fff\u3040-\ud7af]| (?:ist|lautet|es|est) $/.test(gap))
    return wordCount(gap) <= 7 && (LEADS_TO_VALUE.test(gap) || FOREIGN_LEADS_TO_VALUE.test(gap));
  return CODE_LEADS_TO_VALUE.test(gap) || (!NOUN_FOLLOWS.test(gap) && (LEADS_TO_VALUE.test(gap) || isFiller(gap)));
}

function linkOnLine(label: Label, gap: string): Link | undefined {
  // The name has had its value.
  if (/\[redacted:[^[\]]*\][^\w\r\n]*\w/.test(gap)) return undefined;
  const isLogin = label.strength === "login";
  if (!isLogin && isStated(label, gap)) return "stated";
  if (isLogin && wordCount(gap) > LOGIN_REACH_WORDS) return undefined;
  if (AFTER_USER.test(gap)) return "paired";
  if (ARGUMENT.test(gap)) return "argument";
  // What follows "user" or "connected to" is the user or the host.
  const isSubject = /user|connect/i.test(label.name) && !/\w(?<!\b(?:is|was|to|for|of|in|on))\W? \W?$/.test(gap);
  return isLogin && (isSubject || !/ \W{0,2}$/.test(gap)) ? undefined : "near";
}

/** For a value that ends a later line than the name's. */
function linkAcrossLines(label: Label, [first = "", ...later]: string[]): Link | undefined {
  if (label.strength === "login" && wordCount(first) > 0) return undefined;
  const last = later.at(-1) ?? "";
  const isAnswer = first.trimEnd().endsWith("?") && wordCount(last) <= 3;
  const between = (isAnswer ? later.slice(0, -1) : later).join(" ");
  // A line that has given its value, a whole sentence or an item of a list does not announce what is on the next.
  const isListItem = /^["'`],/.test(first) && !/value/i.test(between);
  const isClosed = isListItem || /[:=]\s*\w|\.\s*$/.test(first.replace(/type\W+\w+/i, ""));
  if (label.strength !== "login" && !isClosed && isFiller(between) && isStated(label, `${first}:`)) return "stated";
  if (!isListItem && AFTER_USER.test(last)) return "paired";
  if (ARGUMENT.test(last) && wordCount(last) <= 2) return "argument";
  return isAnswer || isFiller(last) || (/^\s*[\w-]+: $/.test(last) && !isClosed) ? "near" : undefined;
}

export function linkFromName(text: string, label: Label, suspect: Suspect): Link | undefined {
  const gap = text.slice(label.end, suspect.start).replace(/<\/\w+>/g, "");
  const lines = gap.split(LINE_BREAK);
  if (wordCount(gap) > REACH_WORDS || isIdentified(lines.at(-1) ?? "")) return undefined;
  if (lines.length === 1) return linkOnLine(label, gap);
  const endsLine = ENDS_LINE.test(text.slice(suspect.end, suspect.end + 40)) || / is $/.test(gap);
  return endsLine && !isIdentified(lines[0] ?? "") ? linkAcrossLines(label, lines) : undefined;
}

/** For a name that comes after its value. */
export function linkToName(text: string, suspect: Suspect, label: Label): Link | undefined {
  const [gap, lead] = [text.slice(suspect.end, label.start), leadOf(text, suspect)];
  if (PIPE_FOLLOWS.test(gap))
    return /(?:echo|printf)(?: -n| '%s')? ["']?(?:\w+:)?$/.test(lead) ? "argument" : undefined;
  if (label.strength === "login" || isIdentified(lead) || LINE_BREAK.test(gap) || wordCount(gap) > 8) return undefined;
  if (NOUN_FOLLOWS.test(text.slice(label.end, label.end + 24)) && !label.isForeign) return undefined;
  return NAME_FOLLOWS.test(gap) && wordCount(gap) <= 4 ? "stated" : "near";
}
