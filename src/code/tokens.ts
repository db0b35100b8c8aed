// One small lexer for every language, for memories' text and for plain files, so that all can be compared.

const TOKEN =
  /\$?[A-Za-z_\u00aa-\u1fff][\w$\u00aa-\u1fff]*|0[xX][\da-fA-F_]+|\d[\d_]*(?:\.\d+)*(?:[eE][+-]?\d+)?|::|->|\?\.|[^\s'"`;\\]/g;
const MEMBER = new Set(["::", "->", "?."]);
/** What formatters add and remove. */
const LAYOUT = new Set(["(", ")", "{", "}", ","]);
/** After a backslash, as in a regular expression, a quote opens only a short string: many in a row may never close. */
const stringIn = (quote: string): string =>
  String.raw`(?<!\\)${quote}(?:\\[^]|[^\\${quote}])*${quote}|${quote}(?:\\[^]|[^\\${quote}]){0,200}${quote}`;
const STRING_OR_REST = new RegExp(`(?:\\bu)?(${[..."\"'`"].map(stringIn).join("|")})|(?:(?!\\bu["'])[^"'\`])+`, "g");

function normalise(token: string): string {
  const first = token.charCodeAt(0);
  if (first === 0x24 && token.length > 1) return token.slice(1);
  if (first < 0x30 || first > 0x39) return token.length === 2 && MEMBER.has(token) ? "." : token;
  const number = Number(token.replaceAll("_", ""));
  return Math.abs(number) <= Number.MAX_SAFE_INTEGER ? String(number) : token;
}

/** Words, numbers and punctuation. Spacing, quotes and semicolons are dropped, and 1_000 is 1000. */
export function tokensOf(text: string): string[] {
  return (text.match(TOKEN) ?? []).map(normalise);
}

/** The tokens that no formatter would change. */
export function shapeOf(text: string): string[] {
  return tokensOf(text).filter((token) => !LAYOUT.has(token));
}

/** An expression without its formatting. What is inside a string is kept exactly. */
export function canonicalValue(expression: string): string {
  const bare = expression
    .trim()
    .replace(/(?<!\s)\s+as const$/, "")
    .replace(/^\(([^()]*)\)$/, "$1");
  return bare.replace(STRING_OR_REST, (rest, string) =>
    string
      ? string.slice(1, -1).replace(/\\(["'`])/g, "$1")
      : tokensOf(rest)
          .join("")
          .replace(/,(?=[)\]}])/g, ""),
  );
}

/** Every index at which `phrase` starts in `tokens`. */
export function positionsOf(tokens: string[], phrase: string[]): number[] {
  const found: number[] = [];
  const [first = ""] = phrase;
  for (let at = tokens.indexOf(first); at >= 0; at = tokens.indexOf(first, at + 1)) {
    if (phrase.every((token, index) => tokens[at + index] === token)) found.push(at);
  }
  return found;
}

export const holdsPhrase = (tokens: string[], phrase: string[]): boolean => positionsOf(tokens, phrase).length > 0;

/** A name as it is compared: without sigils, or Ruby's trailing marks. */
export const bareName = (name: string): string => name.replace(/^[$#@]+(?=\w)|(?<=\w)[?!=]$/g, "");

/** What tells Ruby's `save!`, `valid?` and `total=` from their plain namesakes. */
export const markOf = (name: string): string => /(?<=\w)[?!=]$/.exec(name)?.[0] ?? "";
