// Comments and strings by pattern, for a file that has no grammar or a caller that has no time for one.

import { LANGUAGES, type LanguageName, languageOf } from "../languages/languages.ts";
import { HASH_COMMENTS, SLASH_COMMENTS } from "../languages/shared.ts";
import type { Span } from "./outline.ts";

export const STRINGS = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;

/** The comments of files that Kedge has no grammar for. */
const PLAIN_COMMENTS: [files: RegExp, comments: string][] = [
  [/(\.(ya?ml|toml|ini|cfg|conf|properties|tf|mk)|(^|\/)(\.env[\w.]*|Dockerfile|Makefile))$/, HASH_COMMENTS],
  [/\.(jsonc?|json5|s?css|less|proto|gradle|kt|swift|scala|dart|prisma)$/, SLASH_COMMENTS],
  [/\.(mdx?|html?|xml|svg|csproj)$/, /<!--[\s\S]*?(?:-->|$(?![\s\S]))/.source],
  [/\.(sql|lua)$/, /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|--.*/.source],
];

function stringsOf(language: LanguageName | undefined): string {
  const long = language && LANGUAGES[language].longStrings;
  return long ? `${long}|${STRINGS}` : STRINGS;
}

const spanOf = (match: RegExpExecArray): Span => [match.index, match.index + match[0].length];

export function guessComments(path: string, text: string): Span[] {
  const language = languageOf(path, text);
  const pattern = language ? LANGUAGES[language].comments : PLAIN_COMMENTS.find(([files]) => files.test(path))?.[1];
  if (!pattern) return [];
  // Strings are matched too, so that nothing in one starts a comment.
  const matches = [...text.matchAll(new RegExp(`(${pattern})|${stringsOf(language)}`, "gm"))];
  return matches.filter(([, comment]) => comment).map(spanOf);
}

/** `code` has had its comments blanked. */
export function guessStrings(path: string, code: string): Span[] {
  return [...code.matchAll(new RegExp(stringsOf(languageOf(path, code)), "gm"))].map(spanOf);
}
