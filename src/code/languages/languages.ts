import { extname } from "node:path";
import { cpp } from "./cpp.ts";
import { csharp } from "./csharp.ts";
import { go } from "./go.ts";
import { java } from "./java.ts";
import { javascript, tsx, typescript } from "./javascript.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";
import { rust } from "./rust.ts";
import type { Language } from "./shared.ts";
import { shell } from "./shell.ts";

/** A new language is listed here and in parse-rules.ts. */
export const LANGUAGES = { typescript, tsx, javascript, python, go, rust, java, csharp, cpp, ruby, php, shell };

export type LanguageName = keyof typeof LANGUAGES;

const languageWhere = (matches: (language: Language) => boolean) =>
  (Object.keys(LANGUAGES) as LanguageName[]).find((name) => matches(LANGUAGES[name]));

const SHEBANG = /^#![ \t]*(?:\S*\/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*)?([a-z-]+)[\d.]*(?:\s|$)/;

/** A file's language by its extension, or by its shebang if it has none. */
export function languageOf(path: string, text?: string): LanguageName | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  if (extension) return languageWhere(({ extensions }) => extensions.includes(extension));
  const program = SHEBANG.exec(text?.slice(0, 256) ?? "")?.[1];
  return program ? languageWhere(({ interpreters }) => interpreters.includes(program)) : undefined;
}
