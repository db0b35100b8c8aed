// The claim that the code has a name: an environment variable, a setting, or an identifier in any language.

import type { Claim } from "../../model/schemas/memory.ts";
import { escapeRegExp } from "../../model/text.ts";
import type { ClaimKind, Result, Stated } from "./claim.ts";
import type { Codebase } from "./codebase.ts";
import { isWithin, type Range, type Text } from "./text.ts";
import { isProgram, isTest, wordSearchOf } from "./word-search.ts";

/** A word that is no part of a path, a flag or a placeholder. */
const WORD = /(?<![\w/@<{*~-])[A-Za-z_]\w{2,80}(?:-\w+){0,8}(?![\w/*>}-]|_?<\w+[_ -])/g;
const VARIABLE = /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/;
/** In camelCase or snake_case, as no English word and hardly any product is. */
const IDENTIFIER = /^_?[a-z]{2,}\d*(?:[A-Z][a-z]{2}|_[a-z\d])\w*$/;
/** Between backticks, also in PascalCase. */
const QUOTED_IDENTIFIER = /^(?=\w*$)\w*(?:[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z\d])/;
/** These count only if nothing else stands between the backticks. */
const SETTING = /^[a-z][a-z\d]+(-[a-z\d]+)+$/;
const TYPE = /^[A-Z][a-z]{3,}$/;
const TYPE_KEYWORD =
  "\\b(?:class|module|defmodule|interface|protocol|trait|struct|enum|type|record|object) (?:\\w+(?:::|\\.))*";

/** The spans that are commands. Their words are arguments, and mean nothing to the code. */
export const commandSpans = ({ spans }: Text): Range[] =>
  spans.filter(
    ({ code }) =>
      /^(?:\w+=\S* +)*\(?[a-z./][\w./:-]*(?<!:) +(?![=:({])/.test(code) && !/\w[(<]\w*[\s)>,]|\w\(["']/.test(code),
  );

function find(text: Text): Stated[] {
  const { content, spans } = text;
  const commands = commandSpans(text);
  return [...content.matchAll(WORD)].flatMap(({ 0: name, index: start }) => {
    if (!/[A-Z_-]/.test(name.slice(1)) && content[start - 1] !== "`") return [];
    const place = { start, end: start + name.length };
    const span = spans.find((one) => isWithin(place, one));
    const isWhole = span?.code === name && (SETTING.test(name) || TYPE.test(name));
    const isName = !span ? IDENTIFIER.test(name) : !commands.includes(span) && QUOTED_IDENTIFIER.test(name);
    if (!isWhole && !isName && !VARIABLE.test(name)) return [];
    const called: Claim[] = /^(<[\w, ]*>)?\(/.test(content.slice(place.end, place.end + 60))
      ? [{ kind: "name", name, value: "()" }]
      : [];
    return { ...place, readings: [...called, { kind: "name", name }] };
  });
}

/** Matches where code defines or calls a function. Some languages do so without parentheses, or by assigning one. */
function calling(word: string, name: string): string {
  const block = /^[a-z]/.test(name) ? "| \\{" : "";
  return `${word}(?: ?\\(|[<!?]${block}|["']? ?[:=] ?(?:\\(|async|function|[A-Za-z_]\\w*[(,\\n]))|\\bdefp? (?:self\\.)?${word}`;
}

/** Matches a name after a keyword or a type, or at the start of a line, where nearly every language declares one. */
const declaring = (name: string): string =>
  `(?:\\b(?!(?:return|new|await|import|use|in|is|as|case|throw|extends|implements) )\\w+|[>\\])?]) [*$&]?${name}(?![\\w.])|^[ \\t]*["']?${name}(?!\\w|\\.|\\(.*[^{]$)`;

/** Matches a name as the key of a setting, where it is set or read. */
const asKey = (name: string): string => `${name}["']? ?[:=]|(?:\\w\\[|[Gg]et\\w*\\(|name\\W{1,4})["']?${name}\\b`;

function test({ name, value }: Claim, code: Codebase): Result {
  const search = code.once(wordSearchOf);
  const gone = (): Result =>
    isStem(name, code) ? undefined : { holds: false, reason: `\`${name}${value ?? ""}\` is no longer in the code` };
  if (!search.has(name)) return gone();
  const escaped = escapeRegExp(name);
  const word = `(?<!\\w)${escaped}(?!\\w)`;
  const used = value ? calling(word, name) : word;
  // Another project's name stays good when this one stops using it, so it must be declared here, and a variable read
  // by the program. Tests hold any number of made-up names.
  const declared = TYPE.test(name) ? TYPE_KEYWORD + word : SETTING.test(name) ? asKey(escaped) : declaring(escaped);
  const own = SETTING.test(name) || (/[a-z]/.test(name) && /[A-Z]/.test(name)) ? `(?=[^]*?(?:${declared}))` : "";
  const isWitness = VARIABLE.test(name)
    ? isProgram
    : (path: string): boolean => !isTest(path) && !/^(docs?|\.github)\//.test(path);
  const path = search.find([name], new RegExp(`(?<![^])${own}[^]*?(?:${used})`, "m"), isWitness);
  if (path) return { holds: true, path };
  // In a test, a name between quotes may be there to show that it is gone.
  const isLeft =
    search.find([name], new RegExp(used), (one) => !isTest(one)) !== false ||
    search.find([name], new RegExp(`(?<!["'])(?:${used})`), isTest) !== false;
  return isLeft ? undefined : gone();
}

/** Whether a file or folder has the name, apart from its extension. Many frameworks find things by that. */
const isStem = (name: string, { tree }: Codebase): boolean =>
  tree.pathsWith(name).some((path) => path.split(/[/.]/).includes(name));

function holdsIn(claim: Claim, code: Codebase): string | undefined {
  const result = code.once(wordSearchOf).has(claim.name) ? test(claim, code) : undefined;
  return result?.holds ? result.path : undefined;
}

export const nameClaims: ClaimKind = {
  find,
  test,
  holdsIn,
  prepare: (claims, code) => code.once(wordSearchOf).expect(claims.map(({ name }) => name)),
};
