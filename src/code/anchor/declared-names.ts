import { allKeywords } from "../languages/parse-rules.ts";
import { bareName } from "../tokens.ts";
import type { CodeFile } from "../tree/tree.ts";

/** Matches what may be a declaration. A false match only costs a needless parse. */
const declarationPattern = (): RegExp =>
  new RegExp(
    [
      // After a keyword. The name is left unread, since it may be another keyword or a type, as in `static class A`.
      new RegExp(
        String.raw`\b(?:${allKeywords().join("|")})[ \t!*&$]{1,80}(?=(?:self\.|(?:\w+::){0,8})([\w$-]{1,200}))`,
      ),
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
  );

let declarations: RegExp | undefined;
const namesByFile = new WeakMap<CodeFile, Set<string>>();

/** The words in a file that look as if they are being declared. */
export function declaredNames(file: CodeFile): Set<string> {
  let names = namesByFile.get(file);
  if (!names) {
    names = new Set();
    declarations ??= declarationPattern();
    for (const groups of file.text().matchAll(declarations)) names.add(bareName(groups.findLast(Boolean) ?? ""));
    namesByFile.set(file, names);
  }
  return names;
}

export function mayDefine(file: CodeFile, name: string): boolean {
  return file.text().includes(name) && declaredNames(file).has(bareName(name));
}
