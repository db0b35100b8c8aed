// Tells a real secret from a placeholder, a reference or code. Each test reads only a value's start, to bound its cost.
import { startsWithMarker } from "./markers.ts";
import { randomness } from "./randomness.ts";

const JUDGED_CHARS = 200;
const ENOUGH_FOR_RANDOMNESS = 64;
const RANDOM = 0.42;
/** For what is mostly shaped like words, as `sealAesGcm` is. */
const SURELY_RANDOM = 0.6;

const TEMPLATE =
  /\$\{|\{\{|^\$\(|^#\{|^<%|^\$env:|^\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_]+|\d)(?:$|[-/:.[])|^%(?:\(?\w+\)?s|[sdvq]|\w+%)(?:$|[:@]%)/;
const BRACKETED = /^(?:<[\w :.-]*>?|\[[A-Za-z _.-]*\]?|\{[\w.]*\}?|\([A-Za-z -]*\)?|__[A-Z_]+__|:[a-z_]+)$/;
// Character ranges stand in for \p{L}, whose tables are slow to load.
const MASKED = /^[^A-Za-z\dµ\u00c0-\u1fff\u3040-\uffff]*$|^(?:[A-Za-z\d]{0,8}[-_])*[Xx]{3,}$|\*{3}|(?:\.\.\.|…)$/;
const STAND_IN =
  /^(?:your|insert|replace)(?:[-_ ]|api|pass|secret|token|access)|[-_ ]here$|^(?!secret$)(?:my|the|some|an?|example|dummy|fake|new|old)?[-_ ]?(?:api|access|auth|client|bearer)?[-_ ]?(?:pass|password|passwd|passphrase|pwd|pw|token|key|secret|value)$|^(?:passwort|contraseña|senha|mot de passe|wachtwoord|пароль|密码|パスワード)$/i;
const KEYWORD =
  /^(?:true|false|null|nil|none|undefined|yes|no|on|off|empty|unset|required|optional|redacted|hidden|placeholder|todo|tbd|n\/a|inherit|include|omit|same-origin|string|str|text|bytes|number|int|bool|boolean|any|unknown|object|function|never|void|env|stdin|prompt|bcrypt|scrypt)$/i;

/** A name for a secret or a gap where one goes: `${TOKEN}`, `<your-token>`, `****`, `null`. */
export function isPlaceholder(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return startsWithMarker(head) || [TEMPLATE, BRACKETED, MASKED, STAND_IN, KEYWORD].some((shape) => shape.test(head));
}

const CONSTANT_NAME = /^[A-Z][A-Z\d_]*_(?:KEY|TOKEN|SECRET|PASSWORD|PASS|PWD)$/;
const LOCATION =
  /^(?:~|\.\.?|[A-Z]:)[/\\]|^\/[a-z][a-z.-]*(?:\/|$)|^\/Users\/|^[a-z+]+:\/\/|^arn:|^(?:env|file|vault|unix):|^(?:process\.env|os\.environ)\b|^[\w/-]+\.(?:json|pem|key|txt|ya?ml|[jt]s)$/;
const isBase64 = (value: string) => /^[A-Za-z\d+/=]+$/.test(value) && looksRandom(value);
const VERSION = /^[~^><=]*\d+\.[\dx]+\.[\dx]+/;

/** Says where a secret is kept, or is a dependency's version: nothing to hide. */
export function isReference(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return CONSTANT_NAME.test(head) || (LOCATION.test(head) && !isBase64(head)) || VERSION.test(head);
}

const CALL_OR_MEMBER =
  /^[!&*@]{0,2}[A-Za-z_$][\w$]*(?:[(<[]|[?!]?\.[A-Za-z_$#[(][\w$]*(?:$|[.([?!),;])|::|->)|^[([{/]|^[-+!~]+[a-z(]|^[=>|&?:]/;
const NOT_CODE = /[\w(][@#%^]|\w[!*&]\w|^\w*\d[A-Za-z]+\d/;
const TECHNICAL_TERM =
  /(?:sha-?(?:1|2|3|256|384|512)|md5|base-?(?:32|58|64)|utf-?(?:8|16)|aes-?(?:128|256)|argon2|pbkdf2|oauth2|pkcs#?\d\d?|x509|1password|auth0|k8s|2fa|secp256[kr]1|ed25519|[hre]s256|(?:int|float)(?:8|16|32|64)|\b(?:arg|param|_ref)\d|\$\d$)(?!\d)|(?<!\d)\d+\+?-?(?:bit|byte|char|digit)s?/gi;

/** Code that yields a value. A generated password can hold a dot or a bracket too, but it does not read as names. */
export function isExpression(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return CALL_OR_MEMBER.test(head) && !NOT_CODE.test(head) && !looksRandom(head.replace(/\$\d|\W/g, ""));
}

/** Made by a generator and not of words. */
export function looksRandom(value: string): boolean {
  if (value.length < 10) return false;
  const head = value.slice(0, ENOUGH_FOR_RANDOMNESS).replace(TECHNICAL_TERM, "");
  const letters = head.replace(/[^A-Za-z\d]/g, "");
  if (letters.length < 8 || head.length < 10) return false;
  // Abbreviations in one case have rare pairs of letters too, and hexadecimal has only common ones.
  if (/^[a-f\d]{16,}$/i.test(letters)) return /[a-f]/i.test(letters);
  const inWords = 1 - head.replace(/[A-Z][a-z]{2,}|(?<![A-Za-z\d])[a-z]{3,}|[^A-Za-z\d]/g, "").length / letters.length;
  const hasDigit = /\d/.test(letters);
  if (!hasDigit && !(/[a-z]/.test(letters) && /.[A-Z]/.test(letters))) return false;
  return randomness(head) > (inWords > (hasDigit ? 0.8 : 0.65) ? SURELY_RANDOM : RANDOM);
}

/** Not a word or a name in code: it mixes letters with digits or symbols, as chosen passwords do. */
export function looksChosen(value: string): boolean {
  const plain = value.slice(0, JUDGED_CHARS).replace(TECHNICAL_TERM, "");
  return (/[A-Za-z\u00c0-\uffff]/.test(plain) && /\d|.[@#$%^&*]|.!./.test(plain)) || looksRandom(plain);
}

const MESSAGE =
  /^[A-Z][a-z]+ (?:[a-z]+ )*?(?:the|an?|is|to|of|for|in|or|not)\b|\b(?:[Pp]assword|[Tt]oken|[Kk]ey|[Mm]ust|[Ii]nvalid|[Rr]equired)\b/;

/** A label, a message or a validation rule, where a passphrase could also have stood. */
export function isMessage(value: string): boolean {
  const head = value.slice(0, JUDGED_CHARS);
  return (head.includes(" ") && MESSAGE.test(head)) || /^(?:required|nullable|sometimes)\|/.test(head);
}
