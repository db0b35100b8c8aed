import { startsWithMarker } from "./markers.ts";

// Judgements on a value that stands where a secret could. Each reads only its start, so none costs more on a long one.
const JUDGED_CHARS = 200;

const TEMPLATE =
  /\$\{|\{\{|^\$\(|^#\{|^<%|^\$env:|^\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+|\d)(?:$|[-/:.[])|^%(?:\(?\w+\)?s|[sdvq]|\w+%)$/;
const BRACKETED = /^(?:<[\w :.-]*>?|\[[A-Za-z _.-]*\]?|\{[\w.]*\}?|\([A-Za-z -]*\)?|__[A-Z_]+__|:[a-z_]+)$/;
const MASKED = /^[^\p{L}\p{N}]*$|^(?:\w{1,8}[-_])*x{3,}$|\*{3}|(?:\.\.\.|…)$/iu;
const STAND_IN =
  /^(?:your|insert|replace)(?:[-_ ]|api|pass|secret|token|access)|[-_ ]here$|^(?:my|the|some|an?|example|dummy|fake|new|old)?[-_ ]?(?:api|access|auth|client|bearer)?[-_ ]?(?:pass|password|passwd|passphrase|pwd|pw|token|key|secret|value)$/i;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|empty|unset|required|optional|redacted|hidden|placeholder|todo|tbd|n\/a|inherit|include|omit|same-origin|string|str|text|bytes|number|int|bool|boolean|any|unknown|object|never|void|env|stdin|prompt)$/i;

/** A name for a secret or a gap where one goes: `${TOKEN}`, `<your-token>`, `****`, `null`. */
export function isPlaceholder(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return startsWithMarker(head) || [TEMPLATE, BRACKETED, MASKED, STAND_IN, KEYWORD].some((shape) => shape.test(head));
}

const CONSTANT_NAME = /^[A-Z]+\d?(?:_[A-Z]+\d{0,2})+$/;
const LOCATION =
  /^(?:~|\.\.?|[A-Z]:)[/\\]|^\/[a-z][a-z.-]*(?:\/|$)|^\/Users\/|^[a-z+]+:\/\/|^arn:|^(?:env|file|vault):|^(?:process\.env|os\.environ)\b|^[\w/-]+\.(?:json|pem|key|txt|ya?ml|[jt]s)$/;
const VERSION = /^[~^><=]*\d+\.[\dx]+\.[\dx]+/;

/** Says where a secret is kept, or is a dependency's version: nothing to hide. */
export function isReference(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return CONSTANT_NAME.test(head) || LOCATION.test(head) || VERSION.test(head);
}

const CALL_OR_MEMBER =
  /^[!&*@]{0,2}[A-Za-z_$][\w$]*(?:[(<[]|[?!]?\.[A-Za-z_$#[(][\w$]*(?:$|[.([?!),;])|::|->)|^[([{/]|^[-+!~]+[a-z(]|^[=>|&?:]/;
const TECHNICAL_TERM =
  /(?:sha|md|base|utf|aes|argon|pbkdf|u?int|float|oauth|pkcs|x|hs|rs|es|ed|ipv|arg|param|_ref|\$)-?\d+(?:id?|d|url|array)?(?![a-z\d])|\d+\+?-?(?:bit|byte|char|digit)s?/gi;

export const isExpression = (value: string): boolean => CALL_OR_MEMBER.test(value.slice(0, JUDGED_CHARS));

/** Made by a generator and not of words: it has a long run in which case and digits keep changing. */
export function looksRandom(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  const letters = head.replace(/[^A-Za-z\d]/g, "");
  if (letters.length < 12 || !/[A-Za-z\d]{8}/.test(head)) return false;
  const changes = head.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[A-Z]{2}(?=[a-z])/g)?.length ?? 0;
  return changes >= letters.length / (/\d/.test(head) ? 6 : 4.5);
}

/** Not a word or a name in code: it mixes letters with digits or symbols, as chosen passwords do. */
export function looksChosen(value: string): boolean {
  const plain = value.slice(0, JUDGED_CHARS).replace(TECHNICAL_TERM, "");
  return (/\p{L}/u.test(plain) && /\d|.[!@#$%^&*]/.test(plain)) || looksRandom(plain);
}

const MESSAGE = /(?:^| )(?:the|an?|is|are|to|of|for|in|or|not|must|be|with|your|password|token|secret|key)(?:[ .:]|$)/i;

/** A label or a message, where a passphrase could also have stood. */
export function isMessage(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return head.includes(" ") && MESSAGE.test(head);
}
