// The names and labels by which people and programs announce a secret.
import { matchAt } from "./spans.ts";

/**
 * How surely a name announces a secret, and so how much its value must look like one.
 * `password`: anything will do. `credential`: anything long. `possible`: only what is not made of words.
 * `faint`: only what is random. `login`: it announces none, but one may be among the arguments that follow.
 */
export type Strength = "password" | "credential" | "possible" | "faint" | "login";

interface SecretName {
  kind: string;
  strength: Strength;
}

/** A name in a text, with the words before it that belong to it. */
export interface Label extends SecretName {
  start: number;
  end: number;
  /** The name as it is written, without the words before it. */
  name: string;
  /** Whether a word comes straight before the name. */
  isQualified: boolean;
  /** Whether the name is not English, so that the grammar of the sentence around it is unknown. */
  isForeign: boolean;
}

// "Password" and "key" in other languages, as stems, since most of these languages inflect.
const FOREIGN_PASSWORD =
  "passw[oö]rt|kennwort|wachtwoord|contraseña|contrasena|\\bclave\\b(?! (?:de )?(?:api|pública|primaria))|mot[ _]?de[ _]?passe|пин-?код|\\bmdp\\b|\\bsenha|palavra-passe|hasł[oa]|haslo|\\bheslo|lösenord|passord|adgangskode|salasan|jelsz[oóa]|şifre|\\bparol[aă]|kata sandi|mật khẩu|парол|κωδικ[όο]ς|סיסמ|كلمة ال(?:مرور|سر)|رمز عبور|पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|nenosiri|lozink|\\bgeslo|slaptažod|รหัสผ่าน|密[码碼]|口令|パスワード|暗証番号|비밀번호|비번|암호";
const FOREIGN_KEY =
  "zugangsdaten|credenciales|identifiants|\\bclave\\b|schlüssel|geheimnis|sleutel|\\bclé|\\bjeton|\\bchiave|\\bchave|segredo|se[cg]reto|\\bklucz|anahtar|ключ|токен|секрет|[密秘][钥鑰]|[金私][钥鑰]|令牌|キー|トークン|シークレット|秘密鍵|토큰|시크릿|(?<=api) ?키";
const KEYWORD = new RegExp(
  `(${FOREIGN_PASSWORD})|(${FOREIGN_KEY})|pass|pasw|p\\/w|pw|psk|_priv\\b|unseal|(?<![a-z])pat(?![a-z])|(?:recovery|backup|access|unlock) code|\\bpin\\b|secret|token|key|cred|auth|mnemonic|phrase|log(?:ged)? ?[io]n|sign(?:ed)?[ _]?in|user|connect|secure|jwt|hmac|crypt|lock|\\bssh |wifi|wallet|snmp|mysqli|\\bpdo\\b`,
  "gi",
);

const NAME_REST = /[\w-]{0,48}/y;
const FOREIGN_ENDING = /[a-zà-žа-я]{0,4}/iy;
const NAME_CHAR = /[\w-]/;
const NAME_CHARS = 64;
// In prose a name is several words, and the ones before it say which key or token is meant.
const WORDS_BEFORE = /(?:[A-Za-z][\w-]{0,32}[ /]){1,2}$/;

const VARIANT =
  /(?: (?:\d+|v \d+|prod|production|staging|stage|dev|test|local|live|old|new|value|base|b|plain|raw|string|str|text|confirmation|hex|content|protected)){1,64}$/;
const ABOUT_A_SECRET =
  / (?:id|ids|hash|hashed|digest|sha|sum|checksum|fingerprint|commit|rev|file|path|dir|url|uri|name|type|arn|ref|uuid|version|prefix|header|field|regex|pattern|algorithm|alg|length|policy|label|address|kind)$/;
const NOT_A_SECRET =
  /(?:^| )(?:public|pub|publishable|site|cache|idempotency|request|change|page|next|continuation|pagination|sync|cursor|design|cancellation|primary|foreign|sort|partition|row|unique|object|lookup|dedupe?|hashed|host|gpg|pgp)(?: (?!api|secret|access|private)[a-z]+)? (?:key|token)s?$|pub(?:lic)?key$|public key token$|hashed password$|checksum secret$/;

// The first row that fits decides. Names are lower-case words with spaces between.
// biome-ignore format: one rule a line
const NAMES: readonly (SecretName & { name: RegExp })[] = [
  { kind: "aws-secret-key", strength: "credential", name: /(?:secret access|aws secret) key$/ },
  { kind: "password", strength: "password", name: /(?:pass? ?(?:wo?r?d|phrase|code)s?|^p w|mnemonic|(?:seed|recovery) phrase|psk|(?:db|database|admin|root|user|smtp|mail|ssh|ftp|sql|pg|redis|auth|store|key|wifi|sudo|become|require|bind) ?(?:pass|pwd|pw))$/ },
  { kind: "password", strength: "possible", name: /(?:^| )(?:pass|pwd|pw|pin)$/ },
  { kind: "secret", strength: "password", name: /(?:client|app|api|jwt|session|signing|shared|webhook|cookie|auth|consumer|hmac|totp) ?secret$|secret ?key$/ },
  { kind: "secret", strength: "credential", name: /secrets?(?: string)?$/ },
  { kind: "api-key", strength: "credential", name: /(?:api|access|auth|app|account|licen[sc]e|subscription) ?keys?$/ },
  { kind: "private-key", strength: "possible", name: /(?:private|priv|client) ?key(?: data)?$| priv$/ },
  { kind: "secret", strength: "possible", name: /(?:signing|encryption|master|session|jwt|hmac|aes|admin|service|shared) ?key$|(?:^| )(?:credentials?|creds|auth)$|masterauth$/ },
  { kind: "token", strength: "credential", name: /(?:access|auth|api|refresh|bearer|bot|session|security|private|github|npm) ?token$/ },
  { kind: "token", strength: "possible", name: /tokens?$|(?:^| )pat$|(?:recovery|backup|access|unlock) code$/ },
  { kind: "secret", strength: "faint", name: /keys?$|(?:^| )(?:password|secret|token|api key) (?!reset|change)/ },
  { kind: "password", strength: "login", name: /(?:^| )(?:log(?:ged)? ?[io]n|sign(?:ed)? ?in|user(?: ?name|add)?$|connect(?:ion)?|secure|jwt|hmac|(?:en|de)?crypt|unlock|unseal|locked|ssh|wallet|snmp|mysqli|pdo|wi ?fi|auth(?:enticate)?|credentials?)(?: |$)/ },
];

/** Lower-case words with spaces between, from a name in any style. */
export const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])(?=[A-Z])|([A-Za-z])(?=\d)|([A-Z])(?=[A-Z][a-z]{2})/g, "$1$2$3 ")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase();

/** What a variable, field, flag or phrase of this name holds, if it may be a secret. */
function classifyName(before: string, name: string): SecretName | undefined {
  const own = wordsOf(name).replace(VARIANT, "");
  const words = `${wordsOf(before)} ${own}`.trim();
  if (NOT_A_SECRET.test(words) || (ABOUT_A_SECRET.test(` ${own}`) && !/user name$|secret id$/.test(own)))
    return undefined;
  // The words before only qualify a name: "the password keyboard" is no password.
  return NAMES.some((row) => row.name.test(own)) || own === "phrase"
    ? NAMES.find((row) => row.name.test(row.strength === "faint" ? own : words))
    : undefined;
}

function nameStart(text: string, keyword: number): number {
  let start = keyword;
  while (keyword - start < NAME_CHARS && NAME_CHAR.test(text.charAt(start - 1))) start--;
  // The letter of an escaped line end is no part of the name.
  return start < keyword && text[start - 1] === "\\" ? start + 1 : start;
}

export function findLabels(text: string): Label[] {
  const labels: Label[] = [];
  const known = new Map<string, SecretName | undefined>();
  KEYWORD.lastIndex = 0;
  for (let match = KEYWORD.exec(text); match; match = KEYWORD.exec(text)) {
    const [, foreignPassword, foreignKey] = match;
    const isForeign = Boolean(foreignPassword ?? foreignKey);
    const isUnspaced = isForeign && /[\u0900-\uffff]/.test(match[0]);
    const rest = isUnspaced ? "" : matchAt(isForeign ? FOREIGN_ENDING : NAME_REST, text, KEYWORD.lastIndex);
    const [start, end] = [nameStart(text, match.index), KEYWORD.lastIndex + (rest?.length ?? 0)];
    const name = text.slice(start, end);
    const before = WORDS_BEFORE.exec(text.slice(Math.max(0, start - 32), start))?.[0] ?? "";
    const meaning = foreignPassword ? "password" : foreignKey ? "credential" : name;
    const phrase = `${before}\n${meaning}`;
    if (!known.has(phrase)) known.set(phrase, classifyName(before, meaning));
    const secret = known.get(phrase);
    // "PASS:" is a test runner's verdict.
    if (secret && !text.startsWith("PASS:", start))
      labels.push({
        kind: secret.kind,
        strength: secret.strength,
        start,
        end,
        name,
        isForeign,
        isQualified: before !== "",
      });
    KEYWORD.lastIndex = end;
  }
  return labels;
}
