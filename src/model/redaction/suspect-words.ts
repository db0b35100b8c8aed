// The words of a text that could be a secret by their own shape.
import { randomness } from "./randomness.ts";
import { isPlaceholder, isReference, looksChosen, looksRandom } from "./values.ts";

/**
 * `random`: from a generator, in both cases. `id` and `uuid`: from a generator, in one case, as hashes and ids are too.
 * `strong`: a word with capitals, digits and symbols, as a password policy demands. `chosen`: with fewer of those.
 * `plain`: a word and one digit, or words run together, like many names.
 */
export type Shape = "random" | "id" | "uuid" | "strong" | "chosen" | "plain" | "digits";

export interface Suspect {
  start: number;
  end: number;
  shape: Shape;
}

/** Up to a space, a quote, the next pair of a query, or a script that is written without spaces. Passwords hold any other symbol. */
const CHUNK =
  /(?:(?<=\\)[nrt]|(?<!\\)|(?![nrt]))((?:[!#-%(-:=?-[\]-_a-{}~\u00c0-\u024f\u0400-\u04ff]|[&;](?![\w .-]{1,30}=)){4,65536})/g;
/** Names and brackets that are written up against a value, as in `auth=(user:` and `**`. */
const LEAD = /\$?[([{]|\*\*|-[pP](?=\w)|[-/]{0,2}([\w.@-]{1,60})\*{0,2}[=:({,;&]{1,3}(?:-(?<=:-))?\*{0,2}/y;
const TAIL = /(?:[.,;:?)\]}]|\*\*){1,8}$/;
const UUID = /^[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}$/i;
const HEX = /^(?:0x)?[a-f\d]+$/i;
/** What says by its form that it is public: `cus_…`, a digest with its algorithm, an SSH public key, a content address. */
const TYPED_ID =
  /^(?:(?:sha\d+|md5|toolu|msg|req|call|cus|acct|evt|pi|sub|price|prod|org|usr|user|ses|pk)[-_]|AAAA[BCE][23]|Qm\w{44}$|baf[ky]|age1|did:)/;
const ONE_WORD =
  /^[\W\d_]{0,4}[A-Za-z\u00c0-\u04ff]+(?:[\d!@#$%^&*_+?~-]+[A-Za-z\u00c0-\u04ff]+){0,3}[\d!@#$%^&*_+?~-]*$/;
/** Few words are as long as several run together, and those end like this. */
const WORD_ENDING = /(?:ion|ions|ly|ity|ing|ed|ung|ungen|lich|keit|mente)$/;
const JUDGED_CHARS = 200;

/** What has digits and symbols for another reason than to be hard to guess. */
// biome-ignore format: one shape a line
const ORDINARY: readonly RegExp[] = [
  // A path, or a value that is cut short for display.
  /(?:^|\/)[a-z][a-z-]{2,}\/[a-z]{3,}[-/]|\.\.\./,
  // An expression, a regular expression or a format string.
  /^!+[a-z]+$|\w\.[a-z]{3,}[A-Z(.]|&&|\]\{|a-z|A-Z|0-9|(?:%[A-Za-z]\W?){3}|^[A-Za-z_.]+![rs]$/,
  // A resource that a tool has given a random ending.
  /^[a-z]{3,}-[a-z]{3,}-/,
  // Emphasis.
  /^\*?[a-z]+\*(?:$|-)/,
  // A ticket, an algorithm or a class: `OPS-4411`, `A128CBC-HS256`, `X25519PrivateKey`.
  /^[A-Z\d]{2,8}(?:[-_][A-Z\d]{2,8}){1,2}$|^(?:[A-Z][a-z]{0,12}\d{0,5}){1,3}(?:(?<=\d)|[A-Z][a-z]{2,12})(?:Key|Auth|Token|Error|Client|Array|Dict)$/,
];
/** Names in code and of resources, as `payments-db-v2` and `MAX_RETRY_3` are, and flags, mentions and variables. */
const NAME = /^[a-z\d]+(?:[-_][a-z\d]+)+$|^[A-Z\d]+(?:[-_][A-Z\d]+)*$|^[-@#$/]/;
const BOTH_CASES = /[a-z][\d!@#%^&*]*[A-Z]|[A-Z\d!@#%^&*][A-Z][\d!@#%^&*]*[a-z]/;

export function shapeOf(word: string): Shape | undefined {
  const head = word.slice(0, JUDGED_CHARS);
  if (/^[a-z]{18,40}$/.test(head)) return WORD_ENDING.test(head) ? undefined : "plain";
  if (!/\d|[a-z][A-Z]|.[!@#$%^&*]/.test(head)) return undefined;
  if (/^\d{4,12}$/.test(head)) return "digits";
  if (UUID.test(head)) return "uuid";
  if (head.length < 6) return undefined;
  if (HEX.test(head)) return head.length >= 20 && /[a-f]/i.test(head) ? "id" : undefined;
  if (isPlaceholder(head) || isReference(head) || TYPED_ID.test(head)) return undefined;
  if (ORDINARY.some((shape) => shape.test(head))) return undefined;
  const isStrong = head.length <= 32 && [/[A-Z]/, /[a-z]{2}/, /\d/, /[!@#&]/].every((part) => part.test(head));
  const chosen = isStrong ? "strong" : "chosen";
  if (looksRandom(head)) {
    if (BOTH_CASES.test(head)) return head.length >= 12 ? "random" : chosen;
    if (/[!@#%^&*]/.test(head)) return chosen;
    return /[A-Za-z\d]{16}/.test(head) ? "id" : undefined;
  }
  const isWord = head.length <= 32 && /[A-Za-z\u00c0-\u04ff]{3}/.test(head) && ONE_WORD.test(head);
  if (!isWord || !looksChosen(head) || NAME.test(head)) return undefined;
  return /\d\d|[!@#$%^&*]|[a-z]{4}\d[a-z]{3}|\d[a-z]+\d/.test(head) ? chosen : "plain";
}

/** The start of a password with symbols in it does not read as a name. */
const isName = (part = ""): boolean =>
  /^(?:[a-z_.@-]*\d?|[A-Z_]+|[\d.]+)$/.test(part) ||
  /^[A-Z]{1,4}[a-z]{3,}$/.test(part) ||
  (/[A-Za-z]{3}/.test(part) && randomness(part) < 0.4);

function leadOf(chunk: string): number {
  let length = 0;
  LEAD.lastIndex = 0;
  for (let match = LEAD.exec(chunk); match && isName(match[1]); match = LEAD.exec(chunk)) {
    length = LEAD.lastIndex;
  }
  return length;
}

function suspectIn({ 0: whole, 1: chunk = "", index }: RegExpExecArray): Suspect | undefined {
  if (/\[redacted:|^arn:/.test(chunk)) return undefined;
  const query = chunk.includes("://") ? chunk.indexOf("?") + 1 || chunk.length : 0;
  const trimmed = chunk.slice(0, chunk.length - (TAIL.exec(chunk.slice(-8))?.[0].length ?? 0));
  const lead = query + leadOf(trimmed.slice(query, query + JUDGED_CHARS));
  const word = trimmed.slice(lead);
  const shape = shapeOf(word);
  const start = index + whole.length - chunk.length + lead;
  return shape && { start, end: start + word.length, shape };
}

/** Only words that match one of these are examined. With no secret's name in the text, the stricter one applies. */
const ANY_SIGN = /\d|[a-z][A-Z]|\w[!@#$%^&*]|(?<![a-z])[a-z]{18}/g;
const CLEAR_SIGN = /\d[A-Za-z]|[A-Za-z]\d|\w[!@#%^&]/g;

export function findSuspects(text: string, hasNames: boolean): Suspect[] {
  const suspects: Suspect[] = [];
  const signs = hasNames ? ANY_SIGN : CLEAR_SIGN;
  let readTo = 0;
  signs.lastIndex = 0;
  for (let sign = signs.exec(text); sign; sign = signs.exec(text)) {
    let wordStart = sign.index;
    while (wordStart > readTo && text.charAt(wordStart - 1) > " ") wordStart--;
    for (CHUNK.lastIndex = wordStart; readTo <= sign.index; readTo = CHUNK.lastIndex) {
      const chunk = CHUNK.exec(text);
      if (!chunk) return suspects;
      const suspect = suspectIn(chunk);
      if (suspect) suspects.push(suspect);
    }
    signs.lastIndex = readTo;
  }
  return suspects;
}
