import { lazy } from "../../model/lazy.ts";
import { languageOf } from "../languages/languages.ts";
import { allKeywords } from "../languages/parse-rules.ts";
import { bareName } from "../tokens.ts";
import type { CodeFile } from "../tree/tree.ts";

/** Other people's code and build output. A deeper "vendor" folder may be about vendors, so it is kept. */
const NOT_SOURCE = /^vendor\/|(^|\/)(third_party|dist)\/|\.min\.js$/;

/** Whether symbols are looked for in a file. */
export const isSource = (path: string): boolean => languageOf(path) !== undefined && !NOT_SOURCE.test(path);

/** The name is left unread, since it may be another keyword or a type, as in `static class A`. */
const afterKeyword = (): RegExp =>
  new RegExp(String.raw`\b(?:${allKeywords().join("|")})[ \t!*&$]{1,80}(?=(?:self\.|(?:\w+::){0,8})([\w$-]{1,200}))`);

/** Matches what may be a declaration. A false match only costs a needless parse. */
const declarationPattern = lazy(
  () =>
    new RegExp(
      [
        afterKeyword(),
        // Assigned, or given a type or a value.
        /(?<![\w$])([\w$]+)["']?\??[ \t]*(?::(?!:)|=(?![=>]))/,
        // With parameters, and then a body or a line break instead of the end of a statement.
        /(?<![\w$.-])([\w$-]+)[ \t]*(?:<[^<>\n]{0,80}>|\[[^\]\n]{0,80}\])?\((?=(?:[^\n]{0,300}[^;\s])?[ \t]*$)/,
        // After a type.
        /[\w>\]}*&?][ \t*&]{1,80}(\w+)[ \t]*(?:[;{[]|\n[ \t]*\{|=>|(?:<[^<>\n]{0,80}>)?\([^\n]{0,300};)/,
        // As in an enum: alone on its line, or capitalised and with its fields or arguments.
        /^[ \t]*(\w+(?=[ \t]*(?:,[ \t]*)?$)|[A-Z]\w*(?=[ \t]*[({]))/,
        // A property in PHP, and an attribute in Ruby.
        /\b(?:public|protected|private) (?=[\w ?|\\]{0,80}\$(\w+))/,
        /(?<=\battr_[\w:, ]{1,200}:)(\w+)/,
      ]
        .map(({ source }) => source)
        .join("|"),
      "gm",
    ),
);

const namesByFile = new WeakMap<CodeFile, Set<string>>();

/** The words in a file that look as if they are being declared. */
export function declaredNames(file: CodeFile): Set<string> {
  let names = namesByFile.get(file);
  if (!names) {
    names = new Set();
    for (const groups of file.text().matchAll(declarationPattern()))
      names.add(bareName(groups.findLast(Boolean) ?? ""));
    namesByFile.set(file, names);
  }
  return names;
}

/** A line that opens a body after its parameters, as a method does in the languages that have no keyword for one. */
const METHOD_HEAD =
  /^[ \t]{0,40}(?!(?:if|for|while|switch|match|return|else)\b)(?:[\w<>[\],.*&:?]{1,80} ){0,8}[*&]?(?:\w{1,80}::)?([\w$]{1,80})\([^\n;]{0,300}\)[^()\n;=]{0,80}(?:\n[ \t]{0,40})?\{/;

const plainPattern = lazy(() => new RegExp(`${afterKeyword().source}|${METHOD_HEAD.source}`, "gm"));

/** Fewer than `declaredNames`, and with hardly a call among them. Values and fields may be missing. */
export function plainlyDeclaredNames(file: CodeFile): Set<string> {
  return new Set(Array.from(file.text().matchAll(plainPattern()), ([, one, other]) => bareName(one ?? other ?? "")));
}

export function mayDefine(file: CodeFile, name: string): boolean {
  return file.text().includes(name) && declaredNames(file).has(bareName(name));
}
