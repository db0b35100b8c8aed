// Passwords in connection strings that are not URLs. Their place between a user and a host gives them away.
import { allMatches, type Span, tailSpan } from "./spans.ts";
import { shapeOf } from "./suspect-words.ts";
import { isPlaceholder } from "./values.ts";

/** Forms that only ever hold a password there. */
// biome-ignore format: one form a line
const CERTAIN: readonly RegExp[] = [
  // Go's MySQL driver.
  /\w:([^\s"'`]{1,128})(?=@(?:tcp|unix|cloudsql)[46]?\()/g,
  // Oracle's drivers and tools.
  /(?:\b(?:thin|oci8?):|\b(?:sqlplus|expdp|impdp|sqlldr)(?: -\w+)? ["']?)\w{1,40}\/\\?"?([^\s"'`\\]{1,128})(?=\\?"?@)/g,
  // A line of `.pgpass`.
  /(?<![\w.:-])(?:[A-Za-z*][\w.-]{0,100}|\d{1,3}(?:\.\d{1,3}){3}):(?:[56]432|543\d|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:([^\s"'`]{1,128})/g,
];
/** `user:password@host` or `user/password@host`, which is also how an image names its digest and a package its version. */
const BEFORE_HOST =
  /(?<![\w/@.-])[\w.-]{1,64}[:/]([^\s"'`:/]{6,128})(?=@(?!sha\d|v?\d+(?:\.\d+){0,2}\b(?!\.))[\w/([])/g;

export function findConnectionPasswords(text: string): Span[] {
  if (!/@|:(?:\d{4}|\*):/.test(text)) return [];
  const certain = CERTAIN.flatMap((form) => allMatches(form, text)).filter(([, value = ""]) => !isPlaceholder(value));
  const likely = allMatches(BEFORE_HOST, text).filter(
    ([whole, value = ""]) => (shapeOf(value) ?? "digits") !== "digits" && !whole.startsWith("mailto"),
  );
  return [...certain, ...likely].map((match) => tailSpan(match, match[1] ?? "", "password"));
}
