// Comments and strings by pattern, for a file that has no grammar or a caller that has no time for one.
import { type LanguageName, languageOf } from "../languages/languages.ts";
import type { Span } from "./outline.ts";

export const STRINGS = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
const TEMPLATE = /`(?:\\[\s\S]|[^`\\])*`/.source;
const TRIPLE_QUOTED = /"""[\s\S]*?"""|'{3}[\s\S]*?'{3}/.source;
const HEREDOC = /<<<?[-~]?["']?(?<end>[A-Z]+)\b[\s\S]*?^[ \t]*\k<end>\b/.source;

const SLASH = /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|(?<![:\\])\/\/.*/.source;
const HASH = /(?<!\S)#.*/.source;
const DOCSTRING = /(?<=^[ \t]*)(?:"""[\s\S]*?(?:"""|$(?![\s\S]))|'''[\s\S]*?(?:'''|$(?![\s\S])))/.source;

const PATTERNS: Record<LanguageName, { comments: string; longStrings?: string }> = {
  typescript: { comments: SLASH, longStrings: TEMPLATE },
  tsx: { comments: SLASH, longStrings: TEMPLATE },
  javascript: { comments: SLASH, longStrings: TEMPLATE },
  python: { comments: `${DOCSTRING}|#.*`, longStrings: TRIPLE_QUOTED },
  go: { comments: SLASH, longStrings: "`[^`]*`" },
  rust: { comments: SLASH },
  java: { comments: SLASH, longStrings: TRIPLE_QUOTED },
  csharp: { comments: SLASH, longStrings: TRIPLE_QUOTED },
  cpp: { comments: SLASH },
  ruby: { comments: /^=begin\b[\s\S]*?^=end\b|#(?![{$@]).*/.source, longStrings: HEREDOC },
  // "#[" starts an attribute.
  php: { comments: `${SLASH}|(?!#\\[)${HASH}`, longStrings: HEREDOC },
  shell: { comments: HASH, longStrings: HEREDOC },
};

const PLAIN_COMMENTS: [files: RegExp, comments: string][] = [
  [/(\.(ya?ml|toml|ini|cfg|conf|properties|tf|mk)|(^|\/)(\.env[\w.]*|Dockerfile|Makefile))$/, HASH],
  [/\.(jsonc?|json5|s?css|less|proto|gradle|kt|swift|scala|dart|prisma)$/, SLASH],
  [/\.(mdx?|html?|xml|svg|csproj)$/, /<!--[\s\S]*?(?:-->|$(?![\s\S]))/.source],
  [/\.(sql|lua)$/, /\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|--.*/.source],
];

function stringsOf(language: LanguageName | undefined): string {
  const long = language && PATTERNS[language].longStrings;
  return long ? `${long}|${STRINGS}` : STRINGS;
}

const spanOf = (match: RegExpExecArray): Span => [match.index, match.index + match[0].length];

export function guessComments(path: string, text: string): Span[] {
  const language = languageOf(path, text);
  const pattern = language ? PATTERNS[language].comments : PLAIN_COMMENTS.find(([files]) => files.test(path))?.[1];
  if (!pattern) return [];
  // Strings are matched too, so that nothing in one starts a comment.
  const matches = [...text.matchAll(new RegExp(`(${pattern})|${stringsOf(language)}`, "gm"))];
  return matches.filter(([, comment]) => comment).map(spanOf);
}

/** `code` has had its comments blanked. */
export function guessStrings(path: string, code: string): Span[] {
  return [...code.matchAll(new RegExp(stringsOf(languageOf(path, code)), "gm"))].map(spanOf);
}
