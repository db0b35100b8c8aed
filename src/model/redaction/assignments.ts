import { classifyName, type Strength } from "./names.ts";
import { readValue, type Value, valueEnd } from "./read-value.ts";
import { matchAt, type Span } from "./spans.ts";
import { isExpression, isMessage, isPlaceholder, isReference, looksChosen, looksRandom } from "./values.ts";

/**
 * What a bare word is after each way of joining a name to a value. `literal`: the value itself, as in a shell.
 * `field`: a value in YAML but a variable in code. `code`: a variable. `prose`: a word of the sentence.
 */
type Syntax = "literal" | "field" | "code" | "prose";

const KEYWORD = /pass|pw|secret|token|key|credential|auth/gi;
const NAME_REST = /[\w-]{0,48}/y;
const NAME_CHAR = /[\w-]/;
const NAME_CHARS = 64;
// In prose and in labels the name may be two words.
const FIRST_WORD = /(?:api|access|secret|private|signing|license|auth|secret access) $/i;

// The first that fits decides.
// biome-ignore format: one form a line
const JOINS: readonly { syntax: Syntax; join: RegExp }[] = [
  // A Kubernetes variable or an XML setting, named in one field and given in the next.
  { syntax: "field", join: /\\{0,7}["']?,?\s{1,40}\\{0,7}"?value\\{0,7}"?[:=] {0,8}/y },
  { syntax: "literal", join: /: {1,8}[|>][+-]?\r?\n {1,40}(?=\S+[ \t]*(?:[\r\n]|$))/y },
  // A declaration with a type.
  { syntax: "code", join: /\??:? [&\w.[\]|]{1,30} :?= (?=["'`])/y },
  { syntax: "field", join: /=(?![=>~])/y },
  { syntax: "code", join: /(?:\\{0,7}["'`])?\]?[ \t]{0,40}(?::=|=>|[!=]==?|[?|]{1,2}=|\|\||\?\?)[ \t]{0,40}(?=\\{0,7}["'`])/y },
  { syntax: "code", join: /(?:\\{0,7}["'`])?\]?[ \t]{0,40}=(?![=>~])[ \t]{0,40}/y },
  { syntax: "field", join: /(?:\\{0,7}["'`]|\*\*)?[ \t]{0,40}[:：](?!:)(?:\*\* )?[ \t]{0,40}/y },
  { syntax: "literal", join: />(?=[^<>\s]{1,256}<\/)/y },
  { syntax: "code", join: /(?<=\b(?:set|with)\w{1,30})\((?=["'])/y },
  { syntax: "prose", join: /[`*]{0,2}(?: (?:for|of|on|to)(?: [\w.@'-]{1,40}){1,4}?)? (?:is|was|to)(?: (?:now|still|set to|changed to))?:? /y },
  { syntax: "prose", join: /[ \t]{1,8}/y },
];

const ENVIRONMENT_NAME = /^[A-Z][A-Z\d_]*$/;
const ENDS_FIELD = /[ \t]*(?:[\r\n#]|\\+[nr]|$)|[&;]\w/y;
const PLAIN_WORD =
  /^(?![a-z]*(?:pass|secret|hash|input|data|options?$|config|result|this|self|await|function))[a-z]{4,}$|^\d{4,}$/;
const NOT_AN_ARGUMENT =
  /[-<>|&[]|[A-Z][a-z]+ |[A-Z]+\b|(?:flag|option|argument|parameter|switch|and|or|is|was|to|for|if|in|on|as|with|when|the|takes|sets|instead|but|because|will|can|must|should|which|that|only)s?\b/y;
const JOINED_WORDS = /^(?:[a-z]+|[A-Z][a-z]*)(?:[-_ .:][A-Za-z]+)+$/;
const CODE_OR_SWITCH = /^[\w.]+\($|^[a-z_.]+\([a-z_.]+$|^[01]$|^(?:os|self|this|config|settings|env)\./;
const DIGITS_OR_PHRASE = /^\d+$|^(?:[a-z]+-){3}[a-z]/;
const NAMED_AFTER_SECRET = /^[A-Za-z_$]*(?:[a-z_](?:Password|Token|Secret|Key)|password|token|secret)\d?$/;

/** Values that the name before them gives away: in environments, configuration, code, flags and sentences. */
export function findAssignments(text: string): Span[] {
  const spans: Span[] = [];
  KEYWORD.lastIndex = 0;
  for (let match = KEYWORD.exec(text); match; match = KEYWORD.exec(text)) {
    const nameEnd = KEYWORD.lastIndex + (matchAt(NAME_REST, text, KEYWORD.lastIndex)?.length ?? 0);
    const span = secretAfterName(text, nameStart(text, match.index), nameEnd);
    if (span) spans.push(span);
    KEYWORD.lastIndex = span?.end ?? nameEnd;
  }
  return spans;
}

function nameStart(text: string, keyword: number): number {
  let start = keyword;
  while (keyword - start < NAME_CHARS && NAME_CHAR.test(text.charAt(start - 1))) start--;
  // The letter of an escaped line end is no part of the name.
  return start < keyword && text[start - 1] === "\\" ? start + 1 : start;
}

function secretAfterName(text: string, start: number, end: number): Span | undefined {
  const name = text.slice(start, end);
  const joined = readJoin(text, name, end);
  const value = joined && readValue(text, joined.valueStart);
  if (!value) return undefined;
  // Most keywords are words in a sentence, so that case is settled first.
  if (joined.syntax === "prose" && !value.quoted && !/[^a-z]/.test(value.text)) return undefined;
  if (value.text === name || isLookalike(text, start, name, joined.join)) return undefined;
  const firstWord = FIRST_WORD.exec(text.slice(Math.max(0, start - 16), start))?.[0] ?? "";
  const secret = classifyName(firstWord + name);
  if (!secret || isPlaceholder(value.text) || isReference(value.text)) return undefined;
  const strength =
    secret.strength === "possible" && joined.syntax === "literal" && name.includes("_")
      ? "credential"
      : secret.strength;
  const isSecret =
    joined.syntax === "prose"
      ? isSecretInProse(value, strength, joined.join)
      : isSecretValue(text, value, strength, joined.syntax);
  return isSecret ? { start: value.start, end: valueEnd(text, value), kind: secret.kind } : undefined;
}

/** Shaped like an assignment, but not one: "--- PASS: TestName", a part of an ARN, or the user in a URL. */
function isLookalike(text: string, start: number, name: string, join: string): boolean {
  if (name === "PASS") return !join.includes("=");
  return text.endsWith("::", start)
    ? join.includes(":")
    : join === ":" && (text[start - 1] === ":" || text.endsWith("://", start));
}

function readJoin(text: string, name: string, at: number) {
  for (const row of JOINS) {
    const join = matchAt(row.join, text, at);
    if (!join) continue;
    const isFlag = name.startsWith("--") && !name.startsWith("--no-");
    const isLiteral = join === "=" && (isFlag || ENVIRONMENT_NAME.test(name));
    // After a flag and a space comes its value, another flag, or a sentence about the flag.
    const takesWord = isFlag && join.trim() === "" && matchAt(NOT_AN_ARGUMENT, text, at + join.length) === undefined;
    return { join, syntax: isLiteral || takesWord ? "literal" : row.syntax, valueStart: at + join.length };
  }
  return undefined;
}

function isSecretValue(text: string, value: Value, strength: Strength, syntax: Syntax): boolean {
  const { text: candidate, quoted } = value;
  if (strength === "faint") return isGenerated(candidate) && (quoted || !isExpression(candidate));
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
  if (strength === "possible") return !/[ \\[]/.test(candidate) && looksChosen(candidate);
  if (quoted) return strength === "password" || !JOINED_WORDS.test(candidate.slice(0, 100));
  if (syntax === "literal") return !CODE_OR_SWITCH.test(candidate);
  if (looksChosen(candidate)) return candidate.length >= 4;
  return (
    strength === "password" &&
    syntax === "field" &&
    PLAIN_WORD.test(candidate) &&
    matchAt(ENDS_FIELD, text, value.end) !== undefined
  );
}

/** Random, and with none of the punctuation of code. */
const looksGenerated = (candidate: string) => /^[\w+/=-]+$/.test(candidate) && looksRandom(candidate);

/** Long, random and of mixed case, which hashes and UUIDs are not. */
function isGenerated(candidate: string): boolean {
  return (
    candidate.length >= 20 &&
    looksGenerated(candidate) &&
    /[A-Z]/.test(candidate) &&
    /[g-z]/.test(candidate) &&
    /\d/.test(candidate) &&
    !/^sha\d+-/.test(candidate)
  );
}

function isSecretInProse({ text: candidate, quoted }: Value, strength: Strength, join: string): boolean {
  if (strength === "faint") return isGenerated(candidate);
  if (strength !== "password")
    return (
      candidate.length >= 16 &&
      looksGenerated(candidate) &&
      (join.trim() !== "" || strength === "credential" || isGenerated(candidate))
    );
  if (candidate.length < 6 || isMessage(candidate) || (isExpression(candidate) && !looksGenerated(candidate)))
    return false;
  const isStated = join.trim() !== "";
  return (
    looksChosen(candidate) ||
    (isStated && DIGITS_OR_PHRASE.test(candidate)) ||
    (quoted && isStated && candidate.includes(" "))
  );
}
