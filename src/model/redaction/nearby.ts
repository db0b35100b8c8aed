// Finds a value that looks like a secret and stands near a secret's name, whatever the syntax or language between them.

import { type Label, wordsOf } from "./names.ts";
import { randomness } from "./randomness.ts";
import type { Span } from "./spans.ts";
import { findSuspects, type Suspect } from "./suspects.ts";

/** How far a name reaches, in characters and in words. */
const REACH = 160;
const REACH_WORDS = 16;

const LINE_BREAK = /\r?\n|\\+n/;
const WORD = /[A-Za-z\u00c0-\u1fff]+|[\u3040-\ud7af]{1,2}/g;
const MARKER = /\[redacted:[^\]]*\]/g;
const wordCount = (text: string): number => text.match(WORD)?.length ?? 0;

/** A name that says that its value only identifies something. */
const IDENTIFIER =
  /(?:^| )(?:ids?|identifier|[ugko]?u?id|s?sid|cid|sha|md|h|commit|hash(?:es)?|digest|checksum|sum|fingerprint|thumbprint|e ?tag(?: w)?|integrity|ref|rev|revision|version|tag|branch|build|release|file|folder|bucket|project|path|name|nonce|salt|cursor|public(?: key)?|pub(?: ?key)?|boundary|address|trace|request|run|job|ticket|issue|error|port|host|user|username|email)(?: \d+)?(?: is| was)?$/;
/** The text ends in the value's own name, and not in the argument before it. */
const OWN_NAME = /\w(?:[^\w,/\n]{0,12}|\/")$/;
/** "The password for that user is" still leads to a password. */
const QUALIFIER = /^\W*(?:for|of|on|to)\b[^,;.]*(?:\bis|\bwas|:)\W*$/;
const isIdentified = (lead: string): boolean =>
  OWN_NAME.test(lead) && !/[a-z]_[a-z]+ ["']?$/.test(lead) && IDENTIFIER.test(wordsOf(lead)) && !QUALIFIER.test(lead);

/** Words that may stand before a value on a line of its own, or in the field after the one that names it. */
const FILLER =
  /^(?:(?:new|the|it|its|s|is|value|default|result|string|text|data|env|type|secure|sensitive|true|bash|sh|\d)(?: |$))*$/;
/** A noun after a name makes that name an adjective, as in "the token bug" and "password reset". */
const NOUN_FOLLOWS =
  /^[ -](?!(?:is|was|are|s|be|will|should|must|has|for|of|on|to|in|from|at|with|as|and|that|which|i|we|you|they|it|here|below|now|instead|again|also|just|still|itself|value|code|number|prod|api|but|if|so|or|because|when|then|since|until|please|too|there|only|isn|doesn|does|didn|works|by|after|before|[a-z]+(?:ed|ly))\b)[a-z]+\b/i;
/** What leads straight to a value: "the token for staging is", "key:", "rotated to". */
const LEADS_TO_VALUE =
  /(?:\b(?:is|was|are|be|to|with|now|use|try|typ(?:e|ing)|enter|still|just|currently|actually)|['’]s|\.\.\.|[:=：>—–→]| -)[\W_]*$/;
const FOREIGN_LEADS_TO_VALUE =
  /(?:[ '’](?:ist|war|lautet|ni|es|era|est|é|è|sono|är|er|on|je|jest|este|là|adalah)|[^\0-\u024f][^\w]*|[:=])[\s"'`*«„“]*$/i;
/** In code, a name leads through calls to a quoted value, or through a flag to its argument. */
const CODE_LEADS_TO_VALUE = /^(?: ?:?=)? ?\S{1,24}["'`{]$|\b(?:VALUE|DEFAULT) ["']$| (?:--[\w-]+|\/[a-z]{1,2})[ =]["']?$|^(?: [\w-]+){0,2} (?:<<< ?)?["']$/;
const QUOTED_ARGUMENT = /(?:[^\s,(][ \t]*,|["'] \.)\s*\\?["'`]$/;
const AFTER_USER = /\S(?: \/ |[:/%])[*`"']*$/;
/** Where a program is given a secret with no name: in a variable, after a flag or a user's name, or in quotes of its own. */
const UNNAMED_PLACE =
  /\b[A-Z][A-Z\d]*_[A-Z\d_]+=$|\s(?:[-/][pPwakN]:? ?|p: |[a-z]+:)$|(?<![[{]\s*(?:["'][^"']*["'],\s*)*\\?)["']$/;
/** Between a value and a name that follows it: "X as the password", "X is my key". */
const NAME_FOLLOWS =
  /^["'`*]{0,2}(?: (?:as|is|was|als|ist|como|es|comme|est|come|jako|как)\b|,? ?\w+: ?@?["']| TO | ?\(|[);]{0,3} *(?:#|\/\/)| ?[是作为為はがを를을은는])[^\n.,;]{0,36}$/;
const PIN = /PIN$|[Pp]asscode|ПИН|[Пп]ин/;
const PIPE_FOLLOWS = /^["']? ?\|[^\n|]{0,80}$/;

const leadOf = (text: string, { start }: Suspect): string => text.slice(Math.max(0, start - 96), start);

/** The words between a name and a value on a later line, if the value stands there as that name's. */
function acrossLines(label: Label, lines: string[], rest: string, { shape }: Suspect): string | undefined {
  const [first = "", last = ""] = [lines[0], lines.at(-1)];
  const endsLine = /^(?:\\r)?[^\w\n]*(?:<\/\w+>)?[ \t\r]*(?:\\*\n|\\+n|$)/.test(rest);
  if (!endsLine || (label.strength === "login" && wordCount(first) > 0)) return undefined;
  const isAnswer = first.trimEnd().endsWith("?") && wordCount(last) <= 3;
  const isFiller = (text: string): boolean => FILLER.test(wordsOf(text.replace(MARKER, "")));
  if (shape === "random")
    return isAnswer || isFiller(last) || AFTER_USER.test(last) || /(?:^|\s)(?:[\w@.-]+:|"?\w+"? ")$/.test(last) ? ":" : undefined;
  if (shape === "chosen" && /\w(?::| \/ )$/.test(last) && label.strength !== "faint") return ":";
  const between = lines.slice(1, isAnswer ? -1 : undefined).join(" ");
  // A line that has given its value, a whole sentence or an item of a list does not announce what is on the next.
  const isClosed =
    /[:=]\s*\w|\.\s*$/.test(first.replace(/type\W+\w+/i, "")) || (/^["'`],/.test(first) && !/value/i.test(between));
  return isFiller(between) && !isClosed ? `${first}:` : undefined;
}

/** Whether the grammar makes the value the name's own, rather than something else in the same sentence. */
function isStated({ isForeign }: Label, gap: string): boolean {
  if (/[.!]\s/.test(gap.replace("...", ""))) return false;
  // The name has had its value, and another field follows.
  if (/^\W*[:=]\s*["']?\w[^,;]*[,;] ?["']?\w+["']? ?[:=]/.test(gap)) return false;
  if (wordCount(gap) === 0) return true;
  if (isForeign || /[\u00c0-\u1fff\u3040-\ud7af]| (?:ist|lautet|es|est) $/.test(gap))
    return wordCount(gap) <= 7 && (LEADS_TO_VALUE.test(gap) || FOREIGN_LEADS_TO_VALUE.test(gap));
  if (CODE_LEADS_TO_VALUE.test(gap)) return true;
  return !NOUN_FOLLOWS.test(gap) && (LEADS_TO_VALUE.test(gap) || FILLER.test(wordsOf(gap)));
}

/** A login names no secret, so the value must stand where a password would: after the user. */
function isLoginArgument({ name }: Label, gap: string, { shape }: Suspect): boolean {
  if (wordCount(gap) > 9 || shape === "uuid") return false;
  if (shape === "plain")
    return /\S \/ [*`"']*$/.test(gap) || (/login|auth|wifi|connect|mysqli|pdo/i.test(name) && /["'], ?["']$/.test(gap));
  if (QUOTED_ARGUMENT.test(gap) || (/crypt|hmac|wallet/i.test(name) && /\(["']$/.test(gap))) return true;
  if (shape === "id") return false;
  if (shape === "chosen") return AFTER_USER.test(gap) || /\b(?:type|enter|and|with) ["'`]?$/.test(gap);
  if (AFTER_USER.test(gap)) return true;
  return /user|connect/i.test(name) ? /\w(?<!\b(?:is|was|to|for|of|in|on))\W? \W?$/.test(gap) : / \W{0,2}$/.test(gap);
}

function isNamedBefore(text: string, label: Label, suspect: Suspect): boolean {
  const lines = text
    .slice(label.end, suspect.start)
    .replace(/<\/\w+>/g, "")
    .split(LINE_BREAK);
  const rest = text.slice(suspect.end, suspect.end + 40);
  const gap = lines.length > 1 ? acrossLines(label, lines, rest, suspect) : lines[0];
  if (gap === undefined || wordCount(lines.join(" ")) > REACH_WORDS) return false;
  if (isIdentified(gap) || isIdentified(lines.at(-1) ?? "") || /\[redacted:[^\]]*\].*\w/.test(gap)) return false;
  const { shape } = suspect;
  if (shape === "digits") return PIN.test(label.name) && isStated(label, gap) && !/ to $/.test(gap);
  if (label.strength === "login") return isLoginArgument(label, gap, suspect);
  if (/auth|cred/i.test(label.name) && shape !== "uuid" && /^\W*[(][^()]*["'], ?["']$/.test(gap)) return true;
  // "Pass" is a verb too.
  if (shape === "random" && label.name !== "pass") return true;
  if (shape === "chosen" && label.strength !== "faint" && AFTER_USER.test(gap)) return true;
  if (shape === "plain" && label.strength !== "faint" && /\S \/ [*`"']*$/.test(gap)) return true;
  if (!isStated(label, gap)) return false;
  if (shape === "chosen") return label.strength !== "faint" || /[!@#]/.test(text.slice(suspect.start, suspect.end));
  if (shape === "plain") return label.kind === "password" && !/^(?:pass|pin)$/i.test(label.name) && !/\w(?<!type|fill)\(/.test(gap);
  // The key of a record or a list's item is often a UUID.
  const isBareKey = /^keys?$/i.test(label.name) && !/\w $/.test(text.slice(label.start - 2, label.start));
  return label.name !== "auth" && !(shape === "uuid" && isBareKey);
}

function isNamedAfter(text: string, suspect: Suspect, label: Label): boolean {
  if (suspect.shape === "digits") return false;
  const [gap, lead] = [text.slice(suspect.end, label.start), leadOf(text, suspect)];
  if (PIPE_FOLLOWS.test(gap)) return /(?:echo|printf)(?: -n| '%s')? ["']?(?:\w+:)?$/.test(lead);
  if (label.strength === "login" || isIdentified(lead) || LINE_BREAK.test(gap) || wordCount(gap) > 8) return false;
  if (NOUN_FOLLOWS.test(text.slice(label.end, label.end + 24)) && !label.isForeign) return false;
  if (suspect.shape === "random") return true;
  const fits = suspect.shape === "id" || suspect.shape === "uuid" || label.kind === "password";
  return fits && NAME_FOLLOWS.test(gap) && wordCount(gap) <= 4;
}

function isUnnamedSecret(text: string, suspect: Suspect): boolean {
  if (suspect.shape !== "random") return suspect.shape === "id" && / -P $/.test(leadOf(text, suspect));
  const [lead, value] = [leadOf(text, suspect), text.slice(suspect.start, suspect.end)];
  // No id has these symbols, and code has others beside them.
  const hasSymbols = /[!@#%^&*]/.test(value) && !/[(/.=]/.test(value);
  const isWhole = /^[\w+/=!@#$%^&*-]+$/.test(value) && /\d/.test(value) && !/^[A-Za-z]{2,10}[-_]/.test(value);
  return (
    randomness(value.slice(0, 200)) > 0.5 &&
    (hasSymbols || (isWhole && UNNAMED_PLACE.test(lead))) &&
    !isIdentified(lead)
  );
}

export function findNearLabels(text: string, labels: readonly Label[]): Span[] {
  let next = 0;
  return findSuspects(text).flatMap((suspect) => {
    const { start, end } = suspect;
    while ((labels[next]?.start ?? Infinity) < start) next++;
    const before = labels
      .slice(Math.max(0, next - 4), next)
      .filter((one) => one.end <= start && start - one.end <= REACH);
    const after = labels.slice(next, next + 3).filter((one) => one.start >= end && one.start - end <= REACH);
    const label =
      before.findLast((one) => isNamedBefore(text, one, suspect)) ??
      after.find((one) => isNamedAfter(text, suspect, one));
    const kind = label?.kind ?? (isUnnamedSecret(text, suspect) ? "secret" : undefined);
    return kind ? { start, end, kind } : [];
  });
}
