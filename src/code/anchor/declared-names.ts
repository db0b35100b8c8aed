import type { CodeFile } from "../tree/tree.ts";

/** Errs on the side of yes: it only chooses which files are worth parsing. */
const DECLARATIONS = new RegExp(
  [
    // After a keyword.
    /\b(?:function|def|class|fn|func|type|interface|enum|struct|union|trait|const|let|var|static|mut|module|define|record|namespace|macro_rules)[ \t!*&$]+(?:self\.)?([\w$-]+)/,
    // Assigned, or given a type or a value.
    /(?<![\w$])([\w$]+)["']?\??[ \t]*(?::(?!:)|=(?![=>]))/,
    // With parameters, and then a body or a line break instead of the end of a statement.
    /(?<![\w$.-])([\w$-]+)[ \t]*(?:<[^<>\n]{0,80}>|\[[^\]\n]{0,80}\])?\((?=(?:[^\n]{0,300}[^;\s])?[ \t]*$)/,
    // After a type, or alone on its line as in an enum.
    /[\w>\]}*&][ \t*&]+(\w+)[ \t]*(?:[;{[]|\([^\n]{0,300};)/,
    /^[ \t]*(\w+)[ \t]*,?[ \t]*$/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gm",
);

const namesByFile = new WeakMap<CodeFile, Set<string>>();

/** The words in a file that look as if they are being declared. */
export function declaredNames(file: CodeFile): Set<string> {
  let names = namesByFile.get(file);
  if (!names) {
    names = new Set();
    for (const [, a, b, c, d, e] of file.text().matchAll(DECLARATIONS))
      names.add((a ?? b ?? c ?? d ?? e ?? "").replace(/^\$(?=\w)/, ""));
    namesByFile.set(file, names);
  }
  return names;
}

export const mayDefine = (file: CodeFile, name: string): boolean =>
  file.text().includes(name) && declaredNames(file).has(name);
