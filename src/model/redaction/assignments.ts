// Finds secrets that are assigned to a name: in environment variables, configuration, code, flags and sentences.
import { readValue, type Value, valueEnd } from "./read-value.ts";
import type { Label, Strength } from "./secret-names.ts";
import { matchAt, type Span } from "./spans.ts";
import { isExpression, isMessage, isPlaceholder, isReference, looksChosen, looksRandom } from "./values.ts";

/** Words that describe a password: adjectives, participles and adverbs. Most show it in their ending. */
const DESCRIPTION =
  /(?:ed|ing|ly|[ai]ble|ive|ous|ful|less|al|[ae]nt|ic|ary|ory|ish(?<!fish)|ate|ete|ect|en|own|text|where)$|^(?:in|un|non|mis|over|out)|^(?:wrong|right|short|strong|blank|secure|private|valid|stale|unique|random|simple|complex|there|fresh|ready|clear|plain|reset|enough|similar|longer|shorter|weaker|stronger|better|above|below|already|always|never|kept|built|gone|lost|safe|fine|good|weak|long|sent|same|okay|null|here|what|that|this|read|held|left|done|too)$/;
const ENDS_CLAUSE = /[ \t]*(?:$|[\r\n(\u3000-\uffef]|[.,;!)](?:\s|$))| (?:and|but|if|for|so|-|—) /y;
const DIGITS_OR_PHRASE = /^\d{4,}$|^(?:[a-z]+-){3}[a-z]/;

/** Tells "the password is swordfish" from "the password is required". */
function isStatedPassword(text: string, { text: word, quoted, end }: Value, { strength }: Label): boolean {
  if (/^\d{4,12}$/.test(word)) return quoted || matchAt(ENDS_CLAUSE, text, end) !== undefined;
  if (strength !== "password" || word.length < 5 || isMessage(word)) return false;
  if (isExpression(word) && !looksRandom(word)) return false;
  if (looksChosen(word) || DIGITS_OR_PHRASE.test(word) || (quoted && word.includes(" "))) return true;
  if (!/^[A-Z]?[a-z]+$/.test(word) || (word.length < 16 && DESCRIPTION.test(word.toLowerCase()))) return false;
  return quoted || word.length >= 16 || matchAt(ENDS_CLAUSE, text, end) !== undefined;
}

const PHRASE = /[a-z]{3,12}(?: [a-z]{3,12}){3,23}(?=[ \t]*(?:$|[\r\n]|[.,;](?:\s|$)))/y;
const GRAMMAR =
  /\b(?:the|and|for|from|with|not|are|was|must|should|can|will|has|see|ask|use|same|least|only|per|via|characters|chars|words)\b/;

/** Four words or more that make no sentence, as in a wallet's mnemonic or "correct horse battery staple". */
function passphraseAt(text: string, start: number, { name, kind, isForeign, strength }: Label): Span | undefined {
  const phrase = isForeign || strength !== "password" ? undefined : matchAt(PHRASE, text, start);
  if (!phrase || GRAMMAR.test(phrase)) return undefined;
  const isDescription = !/phrase|mnemonic/i.test(name) && /(?:ed|ly|ing)\b/.test(phrase);
  return isDescription ? undefined : { start, end: start + phrase.length, kind };
}

/**
 * What a bare word is after each way of joining a name to a value. `literal`: the value itself, as in a shell.
 * `field`: a value in YAML but a variable in code. `code`: a variable. `prose`: a word of the sentence.
 */
type Syntax = "literal" | "field" | "code" | "prose";

// The first that fits decides.
// biome-ignore format: one form a line
const JOINS: readonly { syntax: Syntax; join: RegExp }[] = [
  // A Kubernetes variable or an XML setting, named in one field and given in the next.
  { syntax: "field", join: /\\{0,7}["']?,?\s{1,40}\\{0,7}"?value\\{0,7}"?[:=] {0,8}/y },
  { syntax: "literal", join: /: {1,8}[|>][+-]?\r?\n {1,40}(?=\S+[ \t]*(?:[\r\n]|$))/y },
  // A declaration with a type.
  { syntax: "code", join: /\??:? [&\w.[\]|]{1,30} :?= (?=["'`])/y },
  { syntax: "literal", join: /(?<=;\w{1,12})=\{(?=[^{}\s]+\})/y },
  { syntax: "field", join: /=(?![=>~])/y },
  { syntax: "code", join: /(?:\\{0,7}["'`])?\]?[ \t]{0,40}(?::=|=>|[!=]==?|[?|]{1,2}=|\|\||\?\?)[ \t]{0,40}(?=\\{0,7}["'`])/y },
  { syntax: "code", join: /(?:\\{0,7}["'`])?\]?[ \t]{0,40}=(?![=>~])[ \t]{0,40}/y },
  { syntax: "field", join: /(?:\\{0,7}["'`]|\*{1,2})?[ \t]{0,40}[:：](?!:)(?:\*{1,2} )?[ \t]{0,40}(?:\*\*(?=[^\s*]))?/y },
  { syntax: "literal", join: /(?:["']|(?: \w{1,20}="[^"<>]{0,200}"){1,4})?>(?=[^<>\s]{1,256}<\/)/y },
  { syntax: "code", join: /(?<=\b(?:set|with)\w{1,30})\((?=["'])/y },
  // Two arguments, as in `define("DB_PASSWORD", "…")`.
  { syntax: "code", join: /(?<=\( ?\\?["'][\w.:-]{1,100})\\?["'](?:, ?(?:default=)?|\) ?(?:\?\?|\?:|\|\||or) ?|\)\.(?:fill|type|unwrap_or|orElse)\()(?=\\?["'](?!\w{0,40}["'], ))/y },
  { syntax: "prose", join: /[`*]{0,2}(?: (?:for|of|on|to|in)(?: [\w.@'-]{1,40}){1,6}?)?(?:(?:, it)?(?:['’]s| is| was)(?: (?:now|still|just|[a-z]+ly|set to|changed to))?|(?<=(?:\b[Ss]et|eset|hanged?|pdated?|otated?) [^\n.]{1,80}) to):? /y },
  { syntax: "prose", join: /(?: ?[是为為は는은]| (?:ist|lautet|es|est|é|è)(?= )) ?(?=\d)/y },
  { syntax: "prose", join: / (?:->|→|—|–) /y },
  { syntax: "prose", join: /(?<=\w password) (?=["'`]\w+["'`])/y },
  { syntax: "literal", join: /[ \t]{1,8}/y },
];

const ENVIRONMENT_NAME = /^[A-Z][A-Z\d_]*$/;
/** A setting that a space separates from its value, as in a Dockerfile, C or `redis.conf`. */
const DIRECTIVE = /(?:\bENV|#define|\bsetx?(?:env)?) [A-Z][A-Z\d_]*$|(?:^|\n)[ \t]*[a-z]+_?(?:pass|pw)$/;
const ENDS_FIELD = /[ \t]*(?:[\r\n#]|\\+[nr]|$)|[&;,]\w/y;
const PLAIN_WORD =
  /^(?![a-z]*(?:pass|secret|hash|input|data|options?$|config|result|this|self|await|function))[a-z]{4,}$|^\d{4,}$/;
const NOT_AN_ARGUMENT =
  /[-<>|&[]|[A-Z][a-z]+ |[A-Z]+\b|(?:flag|option|argument|parameter|switch|and|or|is|was|to|for|if|in|on|as|with|when|the|takes|sets|instead|but|because|will|can|must|should|which|that|only)s?\b/y;
const JOINED_WORDS = /^(?:[a-z]+|[A-Z][a-z]*)(?:[-_ .:][A-Za-z]+)+$/;
const CODE_OR_SWITCH = /^[\w.]+\($|^[a-z_.]+\([a-z_.]+$|^[01]$|^(?:os|self|this|config|settings|env)\./;
const RESOURCE_NAME = /^[a-z]+\d*(?:[-_./:][a-z]*\d*)+$/;
const NAMED_AFTER_SECRET = /^[A-Za-z_$]*(?:[a-z_](?:Password|Token|Secret|Key)|password|token|secret)\d?$/;

/** Values that the syntax binds to the name before them: in environments, configuration, code, flags and sentences. */
export function findAssignments(text: string, labels: readonly Label[]): Span[] {
  const spans: Span[] = [];
  for (const label of labels) {
    const span = label.start >= (spans.at(-1)?.end ?? 0) && secretAfterName(text, label);
    if (span) spans.push(span);
  }
  return spans;
}

function secretAfterName(text: string, label: Label): Span | undefined {
  const { name, start, kind } = label;
  if (label.strength === "faint" || label.strength === "login") return undefined;
  const joined = readJoin(text, label);
  const phrase =
    joined && kind === "password" && joined.join.trim() !== "" && passphraseAt(text, joined.valueStart, label);
  if (phrase) return phrase;
  const value = joined && readValue(text, joined.valueStart);
  if (!value || value.text === name || isLookalike(text, start, joined.join)) return undefined;
  if (isPlaceholder(value.text) || isReference(value.text)) return undefined;
  const isSecret =
    joined.syntax === "prose"
      ? kind === "password" && isStatedPassword(text, value, label)
      : isPin(name, value) || isSecretValue(text, value, strengthFor(label, value, joined.syntax), joined.syntax);
  return isSecret ? { start: value.start, end: valueEnd(text, value), kind } : undefined;
}

function strengthFor({ name, kind, strength }: Label, value: Value, syntax: Syntax): Strength {
  // A plain "secret" is as good as a password, unless it names one that is kept elsewhere.
  if (kind === "secret" && strength === "credential" && !isResourceName(value.text)) return "password";
  if (strength !== "possible" || syntax !== "literal" || !name.includes("_")) return strength;
  return kind !== "password" ? "credential" : ENVIRONMENT_NAME.test(name) ? "password" : strength;
}

const isPin = (name: string, { text }: Value): boolean => /pin$/i.test(name) && /^\d{4,12}$/.test(text);

/** Shaped like an assignment, but not one: a part of an ARN, or the user in a URL. */
function isLookalike(text: string, start: number, join: string): boolean {
  return text.endsWith("::", start)
    ? join.includes(":")
    : join === ":" && (text[start - 1] === ":" || text.endsWith("://", start));
}

function readJoin(text: string, { name, start, end: at }: Label) {
  for (const row of JOINS) {
    const join = matchAt(row.join, text, at);
    if (!join) continue;
    const isFlag = name.startsWith("--") && !name.startsWith("--no-");
    const isLiteral = join === "=" && (isFlag || ENVIRONMENT_NAME.test(name));
    // After a flag and a space comes its value, another flag, or a sentence about the flag.
    if (join.trim() !== "" || row.syntax === "prose")
      return { join, syntax: isLiteral ? "literal" : row.syntax, valueStart: at + join.length };
    const isSetting = isFlag || DIRECTIVE.test(text.slice(Math.max(0, start - 16), at));
    const takesWord = isSetting && matchAt(NOT_AN_ARGUMENT, text, at + join.length) === undefined;
    return takesWord ? { join, syntax: "literal" as const, valueStart: at + join.length } : undefined;
  }
  return undefined;
}

function isSecretValue(text: string, value: Value, strength: Strength, syntax: Syntax): boolean {
  const { text: candidate, quoted } = value;
  const shortest = strength === "password" ? 1 : 8;
  if (candidate.length < shortest) return false;
  if (quoted && isMessage(candidate)) return false;
  if (
    !quoted &&
    syntax !== "literal" &&
    !looksGenerated(candidate) &&
    (isExpression(candidate) || NAMED_AFTER_SECRET.test(candidate))
  )
    return false;
  // A field named "secret" or "token" often holds the name of one.
  if (strength !== "password" && syntax !== "literal" && isResourceName(candidate)) return false;
  if (strength === "possible") return !/[ \\[]/.test(candidate) && looksChosen(candidate);
  if (quoted) return strength === "password" || !JOINED_WORDS.test(candidate.slice(0, 100));
  if (syntax === "literal") return !CODE_OR_SWITCH.test(candidate);
  if (looksChosen(candidate)) return candidate.length >= 4 && !/^0x[\da-f]{1,8}$/i.test(candidate);
  return (
    strength === "password" &&
    syntax === "field" &&
    PLAIN_WORD.test(candidate) &&
    matchAt(ENDS_FIELD, text, value.end) !== undefined
  );
}

/** Random, and with none of the punctuation of code. */
const looksGenerated = (candidate: string) => /^[\w+/=-]+$/.test(candidate) && looksRandom(candidate);

const isResourceName = (candidate: string): boolean =>
  RESOURCE_NAME.test(candidate.slice(0, 100)) && !looksRandom(candidate);
