import { memoize } from "../../model/memoize.ts";
import type { Rules } from "../syntax/walk.ts";
import { cppRules } from "./cpp.ts";
import { csharpRules } from "./csharp.ts";
import { goRules } from "./go.ts";
import { javaRules } from "./java.ts";
import { javascriptRules, tsxRules, typescriptRules } from "./javascript.ts";
import { type LanguageName, languageOf } from "./languages.ts";
import { phpRules } from "./php.ts";
import { pythonRules } from "./python.ts";
import { rubyRules } from "./ruby.ts";
import { rustRules } from "./rust.ts";
import { shellRules } from "./shell.ts";

/** Listed apart from the languages, because hooks that parse nothing should not load the rules. */
const RULES: Record<LanguageName, () => Rules> = {
  typescript: typescriptRules,
  tsx: tsxRules,
  javascript: javascriptRules,
  python: pythonRules,
  go: goRules,
  rust: rustRules,
  java: javaRules,
  csharp: csharpRules,
  cpp: cppRules,
  ruby: rubyRules,
  php: phpRules,
  shell: shellRules,
};

const rulesNamed = memoize((name: LanguageName) => RULES[name]());

/** The rules for a file's language, if it is one that Kedge parses. */
export function rulesOf(path: string, text?: string): Rules | undefined {
  const name = languageOf(path, text);
  return name && rulesNamed(name);
}

export const allKeywords = (): string[] => [...new Set(Object.values(RULES).flatMap((rules) => rules().keywords))];
