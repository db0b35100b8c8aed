// Comments and strings by pattern, for a file that has no grammar or a caller that has no time for one.

import { LANGUAGES, type LanguageName, languageOf } from "../languages/languages.ts";
import { HASH_COMMENTS, SLASH_COMMENTS } from "../languages/shared.ts";
import type { Span } from "./outline.ts";

/** An escaped quote opens no string, or each one on a line would be read to that line's end. */
export const STRINGS = /(?<!\\)(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/.source;

/** The comments of files that Kedge has no grammar for. */
const PLAIN_COMMENTS: [files: RegExp, comments: string][] = [
  [/(\.(ya?ml|toml|ini|cfg|conf|properties|tf|mk)|(^|\/)(\.env[\w.]*|Dockerfile|Makefile))$/, HASH_COMMENTS],
  [/\.(jsonc?|json5|s?css|less|proto|gradle|kt|swift|scala|dart|prisma)$/, SLASH_COMMENTS],
  [/\.(mdx?|html?|xml|svg|csproj)$/, /<!--[\s\S]*?(?:-->|$(?![\s\S]))/.source],
  [/\.(sql|lua)$/, /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|--.*/.source],
];

/** Where each word that could close a here-document ends, the last first. */
function closingWordsIn(text: string): Map<string, number[]> {
  const ends = new Map<string, number[]>();
  for (const { 0: line, 1: word = "", index } of [...text.matchAll(/^[ \t]*([A-Z]+)\b/gm)].reverse()) {
    if (!ends.has(word)) ends.set(word, []);
    ends.get(word)?.push(index + line.length);
  }
  return ends;
}

/** The spans of `comments`, or without them those of strings. Strings are always read, since nothing in one is a comment. */
function spansIn(text: string, language: LanguageName | undefined, comments?: string): Span[] {
  const parts = [comments && `(?<comment>${comments})`, language && LANGUAGES[language].longStrings, STRINGS];
  const pattern = new RegExp(parts.filter(Boolean).join("|"), "gm");
  const spans: Span[] = [];
  let closingWords: Map<string, number[]> | undefined;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { comment, heredoc } = match.groups ?? {};
    if (heredoc) {
      closingWords ??= closingWordsIn(text);
      const ends = closingWords.get(heredoc) ?? [];
      while ((ends.at(-1) ?? Infinity) <= pattern.lastIndex) ends.pop();
      pattern.lastIndex = ends.at(-1) ?? match.index + 1;
      if (ends.length === 0) continue;
    }
    if (comment || !comments) spans.push([match.index, pattern.lastIndex]);
  }
  return spans;
}

export function guessComments(path: string, text: string): Span[] {
  const language = languageOf(path, text);
  const comments = language ? LANGUAGES[language].comments : PLAIN_COMMENTS.find(([files]) => files.test(path))?.[1];
  return comments ? spansIn(text, language, comments) : [];
}

/** `code` has had its comments blanked. */
export const guessStrings = (path: string, code: string): Span[] => spansIn(code, languageOf(path, code));
