import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { cpp } from "../languages/cpp.ts";
import { csharp } from "../languages/csharp.ts";
import { go } from "../languages/go.ts";
import { java } from "../languages/java.ts";
import { javascript } from "../languages/javascript.ts";
import { type LanguageName, languageOf } from "../languages/languages.ts";
import { php } from "../languages/php.ts";
import { python } from "../languages/python.ts";
import { ruby } from "../languages/ruby.ts";
import { rust } from "../languages/rust.ts";
import { shell } from "../languages/shell.ts";
import type { Outline } from "./outline.ts";
import { type Rules, Walk } from "./walk.ts";

const GRAMMARS: Record<LanguageName, { file: string; rules: Rules }> = {
  typescript: { file: "typescript", rules: javascript },
  tsx: { file: "tsx", rules: javascript },
  javascript: { file: "javascript", rules: javascript },
  python: { file: "python", rules: python },
  go: { file: "go", rules: go },
  rust: { file: "rust", rules: rust },
  java: { file: "java", rules: java },
  csharp: { file: "c-sharp", rules: csharp },
  cpp: { file: "cpp", rules: cpp },
  ruby: { file: "ruby", rules: ruby },
  php: { file: "php", rules: php },
  shell: { file: "bash", rules: shell },
};

const PACKAGE = "@vscode/tree-sitter-wasm";

/** Error recovery can take quadratic time. Real files of the largest size that is read need far less than this. */
const PATIENCE_MS = 5000;

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();

async function loadRuntime(): Promise<typeof TreeSitter> {
  // V8 would optimize the grammars in the background, which slows short runs and holds up the exit.
  setFlagsFromString("--liftoff-only");
  const loaded: typeof TreeSitter = createRequire(import.meta.url)(PACKAGE);
  await loaded.Parser.init();
  return loaded;
}

async function loadParser(file: string): Promise<TreeSitter.Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const path = createRequire(import.meta.url).resolve(`${PACKAGE}/wasm/tree-sitter-${file}.wasm`);
  return new Parser().setLanguage(await Language.load(readFileSync(path)));
}

function deadline(): () => boolean {
  const end = performance.now() + PATIENCE_MS;
  return () => performance.now() > end;
}

/** A grammar that aborts leaves the runtime's memory in no known state, so the next parse starts a new one. */
function discardRuntime(): void {
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve(PACKAGE)];
  runtime = undefined;
  parsers.clear();
}

async function parse(file: string, text: string): Promise<TreeSitter.Tree | null> {
  const loading = parsers.get(file) ?? loadParser(file);
  parsers.set(file, loading);
  const parser = await loading;
  // Another parse may have discarded the runtime in the meantime.
  if (parsers.get(file) !== loading) return parse(file, text);
  try {
    // A parse that ran out of time would otherwise be resumed.
    parser.reset();
    return parser.parse(text, null, { progressCallback: deadline() });
  } catch {
    discardRuntime();
    return null;
  }
}

/** What a file defines and where its comments are, or undefined if its language is not one that Kedge parses. */
export async function outlineOf(path: string, text: string): Promise<Outline | undefined> {
  const language = languageOf(path, text);
  if (!language) return undefined;
  const { file, rules } = GRAMMARS[language];
  const tree = await parse(file, text);
  if (!tree) return { definitions: [], comments: [], hasErrors: true };
  try {
    return new Walk(text).run(tree.rootNode, rules, deadline());
  } finally {
    tree.delete();
  }
}
