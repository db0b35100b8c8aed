const TITLE_CHARS = 100;
const INVISIBLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
  /[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|\udb40[\udc00-\udc7f]/g;

/** Cuts to at most `max` UTF-16 units, at a word's end where one is near, and marks the cut. */
export function shorten(text: string, max: number): string {
  if (text.length <= max) return text;
  const head = text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "");
  const space = head.lastIndexOf(" ");
  return `${space > max * 0.7 ? head.slice(0, space) : head}…`;
}

/** `RegExp.escape`, which Node 20 lacks. The result is for use outside a character class. */
export const escapeRegExp = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

export function oneLine(text: string): string {
  return text.replace(/[\s\u0085]{2,}|[^\S ]|\u0085/g, " ").trim();
}

/** Where it ends is part of the stored format, since `hasOwnTitle` compares stored titles with it. */
function firstSentence(body: string): string {
  const start = body.trimStart().slice(0, TITLE_CHARS * 2);
  const sentence = /^.*?(?:(?<!\b(?:e\.g|i\.e|vs|etc))[.!?](?=\s)|[。！？]|$)/m.exec(start)?.[0] ?? start;
  return shorten(oneLine(sentence.replace(/^#+\s+(?=\S)/, "")), TITLE_CHARS);
}

/** A memory's title unless it is given one. A list item's number is no sentence. */
export const defaultTitle = (body: string): string => firstSentence(body.replace(/^\s*\d{1,3}\.[ \t]+(?=\S)/, ""));

/** Stores hold default titles that are such a number. */
export function hasOwnTitle({ title, body }: { title: string; body: string }): boolean {
  return title !== defaultTitle(body) && title !== firstSentence(body);
}

/** Removes what a terminal or a model would act on but a person would not see. Keeps tabs and line feeds. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, "");
}

/** Spells out what `visible` would remove, for someone who is about to approve the text. */
export function spelledOut(text: string): string {
  return text.replace(INVISIBLE, (found) => `<U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`);
}

/** One UTF-16 unit, as JSON escapes it. */
export const escapeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** JSON that loses nothing and is safe on a terminal. `JSON.stringify` alone lets C1 and bidi controls through. */
export function visibleJson(value: unknown): string {
  return JSON.stringify(value, null, 2).replace(INVISIBLE, (found) => found.split("").map(escapeUnit).join(""));
}

export function plural(count: number, singular: string, many = `${singular}s`): string {
  return `${String(count).replace(/\B(?=(\d{3}){1,7}$)/g, ",")} ${count === 1 ? singular : many}`;
}

/** One word of a line for a POSIX shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** Whether a text says its title already, so that showing both would repeat it. A long default title ends in "…". */
export const saysTitle = (text: string, title: string): boolean => text.includes(title.replace(/…$/, ""));

interface Place {
  path: string;
  symbol?: string | null | undefined;
  claim?: { kind: string; name: string; value?: string | undefined } | undefined;
}

/** An anchor as people write it. A claim of another kind than a path is shown after the file that bears it out. */
export function specOf({ path, symbol, claim }: Place): string {
  if (symbol) return `${path}#${symbol}`;
  if (!claim || claim.kind === "path" || claim.kind === "mention") return path;
  if (claim.kind === "glob") return claim.name;
  if (claim.kind === "version") return `${path}#${claim.name}@${claim.value}`;
  if (claim.kind === "setting") return `${path}#${claim.name}=${claim.value}`;
  return `${path}#${claim.kind === "flag" ? "--" : ""}${claim.name}`;
}

/** Without the differences that copying makes: case, spacing, curled quotation marks and a final stop. */
export const comparable = (text: string): string =>
  oneLine(text)
    .toLowerCase()
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[.!。！]$/, "");
