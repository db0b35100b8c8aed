/**
 * How surely a name announces a secret, and so how much its value must look like one.
 * `password`: anything will do. `credential`: anything long. `possible`: only what is not made of words. `faint`: only what is random.
 */
export type Strength = "password" | "credential" | "possible" | "faint";

export interface SecretName {
  kind: string;
  strength: Strength;
}

const VARIANT = /(?: (?:\d+|v \d+|prod|production|staging|stage|dev|test|local|live|old|new|value|base|b|plain|raw))+$/;
const ABOUT_A_SECRET =
  / (?:id|ids|hash|hashed|digest|sha|sum|checksum|fingerprint|commit|rev|file|path|dir|url|uri|name|type|arn|ref|uuid|version|prefix|header|field|regex|pattern|algorithm|alg)$/;
const NOT_A_SECRET =
  /(?:^| )(?:public|pub|publishable|cache|idempotency|request|change|page|next|continuation|primary|foreign|sort|partition|object|hashed|host)(?: [a-z]+)? (?:key|token|password)$/;

// The first row that fits decides. Names are lower-case words with spaces between.
// biome-ignore format: one rule a line
const NAMES: readonly (SecretName & { name: RegExp })[] = [
  { kind: "aws-secret-key", strength: "credential", name: /(?:secret access|aws secret) key$/ },
  { kind: "password", strength: "password", name: /(?:pass ?(?:word|wd|phrase|code)|(?:db|database|admin|root|user|smtp|mail|ssh|ftp|mysql|pg|redis|auth|store|key) ?(?:pass|pwd|pw))$/ },
  { kind: "password", strength: "possible", name: /(?:^| )(?:pass|pwd|pw)$/ },
  { kind: "secret", strength: "password", name: /secret(?: ?key)?$/ },
  { kind: "api-key", strength: "credential", name: /(?:api|access|auth|app|account|license|subscription) ?key$/ },
  { kind: "private-key", strength: "possible", name: /(?:private|priv|client) ?key(?: data)?$/ },
  { kind: "secret", strength: "possible", name: /(?:signing|encryption|master|session|jwt|hmac|aes|admin|service) ?key$|(?:^| )(?:credentials?|auth)$/ },
  { kind: "token", strength: "credential", name: /(?:access|auth|api|refresh|bearer|bot|session|security|private|github|npm) ?token$/ },
  { kind: "token", strength: "possible", name: /token$/ },
  { kind: "secret", strength: "faint", name: /. key$|(?:^| )(?:password|secret|token|api key) / },
];

/** What a variable, field or flag of this name holds, if it may be a secret. */
export function classifyName(name: string): SecretName | undefined {
  const words = name
    .replace(/([a-z])(?=[A-Z])|([A-Za-z])(?=\d)/g, "$1$2 ")
    .replace(/[^A-Za-z\d]+/g, " ")
    .trim()
    .toLowerCase()
    .replace(VARIANT, "");
  if (ABOUT_A_SECRET.test(words) || NOT_A_SECRET.test(words)) return undefined;
  return NAMES.find((row) => row.name.test(words));
}
