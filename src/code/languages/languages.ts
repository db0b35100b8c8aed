import { extname } from "node:path";

interface Traits {
  extensions: string[];
  /** The programs that a shebang may name, without their version. */
  interpreters?: string[];
}

const LANGUAGES = {
  typescript: { extensions: ["ts", "mts", "cts"], interpreters: ["ts-node", "tsx", "deno", "bun"] },
  tsx: { extensions: ["tsx"] },
  javascript: { extensions: ["js", "jsx", "mjs", "cjs"], interpreters: ["node", "nodejs"] },
  python: { extensions: ["py", "pyi", "pyw"], interpreters: ["python", "pypy"] },
  go: { extensions: ["go"] },
  rust: { extensions: ["rs"] },
  java: { extensions: ["java"] },
  csharp: { extensions: ["cs"] },
  cpp: { extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"] },
  ruby: { extensions: ["rb", "rake", "gemspec"], interpreters: ["ruby"] },
  php: { extensions: ["php"], interpreters: ["php"] },
  shell: { extensions: ["sh", "bash"], interpreters: ["sh", "bash", "dash", "ksh"] },
} satisfies Record<string, Traits>;

export type LanguageName = keyof typeof LANGUAGES;

const languageWhere = (matches: (traits: Traits) => boolean | undefined) =>
  (Object.keys(LANGUAGES) as LanguageName[]).find((name) => matches(LANGUAGES[name]));

const SHEBANG = /^#![ \t]*(?:\S*\/)?(?:env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*)?([a-z-]+)[\d.]*(?:\s|$)/;

/** A file's language by its extension, or by its shebang if it has none. */
export function languageOf(path: string, text?: string): LanguageName | undefined {
  const extension = extname(path).slice(1).toLowerCase();
  if (extension) return languageWhere(({ extensions }) => extensions.includes(extension));
  const program = SHEBANG.exec(text?.slice(0, 256) ?? "")?.[1];
  return program ? languageWhere(({ interpreters }) => interpreters?.includes(program)) : undefined;
}
