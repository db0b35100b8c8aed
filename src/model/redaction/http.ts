// Finds secrets in URLs and in the Authorization and Cookie headers.
import { allMatches, type Span, tailSpan } from "./spans.ts";
import { isExpression, isPlaceholder, isReference, looksChosen, looksRandom } from "./values.ts";

// The last "@" before the host ends the password, since people leave an "@" in one unescaped.
const USER_AND_PASSWORD =
  /:(?:\\?\/){2}[^\s:/?#"'`<>]{0,256}:([^\s/"'`<>]{1,2048}|[^\s@:"'`<>]{1,128})(?=@[\w[${<%#+=~./-])/g;
const PORT_AND_PATH = /^\d{2,5}[/?]|^\$\{?\w+\}?\//;
const USER_ALONE = /:\/\/([\w.~%+=-]{20,2048})(?=:?@|:x-oauth-basic@)/g;
// Names that mean a secret only in a query; the others are found as assignments.
const QUERY_SECRET =
  /[?&;](?:key|sig|signature|x-(?:amz|goog)-signature|code|jwt|sessionid|jsessionid)=([\w%+/=.~-]{16,4096})/gi;

export function findUrlSecrets(text: string): Span[] {
  const spans: Span[] = [];
  if (text.includes("@") && text.includes("/")) {
    for (const match of allMatches(USER_AND_PASSWORD, text)) {
      const [, password = ""] = match;
      if (PORT_AND_PATH.test(password) || isPlaceholder(password) || password === "x-oauth-basic") continue;
      spans.push(tailSpan(match, password, "url-password"));
    }
    for (const match of allMatches(USER_ALONE, text)) {
      const [, user = ""] = match;
      if (looksRandom(user)) spans.push(tailSpan(match, user, "url-token"));
    }
  }
  if (text.includes("=")) {
    for (const match of allMatches(QUERY_SECRET, text)) {
      const [, value = ""] = match;
      if (looksRandom(value)) spans.push(tailSpan(match, value, "url-token"));
    }
  }
  return spans;
}

const HEADER_HINT = /authorization|bearer|basic |cookie/i;
const AUTHORIZATION =
  /authorization(?:\\{0,7}["'])?\]?[ \t]{0,8}(?:[:=,]| (?=["']))[ \t]{0,8}(\\{0,7}["'`])?(?:(bearer|basic|token|bot|apikey|api-key|key|negotiate|ntlm|oauth|dpop|ssws|[a-z-]{2,24}(?= [\w+/=-]{20}))[ \t]{1,8})?([\w+/=~:|-](?:[\w+/=.~:|-]*[\w+/=-])?)/gi;
const SCHEME_ALONE = /\b(bearer|basic) ([\w+/=~-](?:[\w+/=.~|-]*[\w+/=-])?)/gi;
const COOKIE_HEADER = /\bcookie(?:\\{0,7}["'])?: {0,8}(?:\\{0,7}["'])?([\w.-]{1,100}=[^\r\n"'`\\]*)/gi;
const COOKIE_VALUE = /=([^\s;]+)/g;

export function findHeaderSecrets(text: string): Span[] {
  const spans: Span[] = [];
  if (!HEADER_HINT.test(text)) return spans;
  for (const match of allMatches(AUTHORIZATION, text)) {
    const [, quote, scheme, value = ""] = match;
    if (isPlaceholder(value) || isReference(value) || (!scheme && !quote && isExpression(value))) continue;
    const isSecret = scheme
      ? looksChosen(value) ||
        isBasicPair(value) ||
        (/^[A-Za-z\d]{16}/.test(value) && !/^[a-z]+(?:[A-Z][a-z]+)+$/.test(value))
      : looksRandom(value);
    if (isSecret) spans.push(tailSpan(match, value, "authorization"));
  }
  for (const match of allMatches(SCHEME_ALONE, text)) {
    const [, scheme = "", value = ""] = match;
    const isSecret = scheme.toLowerCase() === "basic" ? isBasicPair(value) : looksRandom(value);
    if (isSecret) spans.push(tailSpan(match, value, "authorization"));
  }
  for (const header of allMatches(COOKIE_HEADER, text)) {
    const [, cookies = ""] = header;
    const offset = tailSpan(header, cookies, "cookie").start;
    for (const { 1: value = "", index } of allMatches(COOKIE_VALUE, cookies)) {
      const start = offset + index + 1;
      if (looksRandom(value)) spans.push({ start, end: start + value.length, kind: "cookie" });
    }
  }
  return spans;
}

/** Base64 of `name:password`. */
function isBasicPair(value: string): boolean {
  return value.length >= 8 && /^[!-9;-~]*:[ -~]*$/.test(Buffer.from(value.slice(0, 400), "base64").toString("latin1"));
}
