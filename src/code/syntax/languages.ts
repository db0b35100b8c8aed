import { extname } from "node:path";

type CommentStyle = "slash" | "hash" | "both";

interface Traits {
  extensions: string[];
  /** The programs that a shebang may name, without their version. */
  interpreters?: string[];
  comments: CommentStyle;
}

const LANGUAGES = {
  typescript: { extensions: ["ts", "mts", "cts"], interpreters: ["ts-node", "tsx", "deno", "bun"], comments: "slash" },
  tsx: { extensions: ["tsx"], comments: "slash" },
  javascript: { extensions: ["js", "jsx", "mjs", "cjs"], interpreters: ["node", "nodejs"], comments: "slash" },
  python: { extensions: ["py", "pyi", "pyw"], interpreters: ["python", "pypy"], comments: "hash" },
  go: { extensions: ["go"], comments: "slash" },
  rust: { extensions: ["rs"], comments: "slash" },
  java: { extensions: ["java"], comments: "slash" },
  csharp: { extensions: ["cs"], comments: "slash" },
  cpp: { extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"], comments: "slash" },
  ruby: { extensions: ["rb", "rake", "gemspec"], interpreters: ["ruby"], comments: "hash" },
  php: { extensions: ["php"], interpreters: ["php"], comments: "both" },
  shell: { extensions: ["sh", "bash"], interpreters: ["sh", "bash", "dash", "ksh"], comments: "hash" },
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

export const commentStyleOf = (language: LanguageName): CommentStyle => LANGUAGES[language].comments;
