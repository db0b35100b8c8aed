import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { rulesOf } from "../languages/parse-rules.ts";
import type { Outline } from "./outline.ts";
import { Walk } from "./walk.ts";

const PACKAGE = "@vscode/tree-sitter-wasm";

/** Error recovery can take quadratic time. Real files of the largest size that is read need far less than this. */
const TIME_LIMIT_MS = 5000;

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();

async function loadRuntime(): Promise<typeof TreeSitter> {
  const loaded: typeof TreeSitter = createRequire(import.meta.url)(PACKAGE);
  await loaded.Parser.init();
  return loaded;
}

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const path = createRequire(import.meta.url).resolve(`${PACKAGE}/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(readFileSync(path)));
}

function deadline(): () => boolean {
  const end = performance.now() + TIME_LIMIT_MS;
  return () => performance.now() > end;
}

/** A grammar that aborts leaves the runtime's memory in no known state, so the next parse starts a new one. */
function discardRuntime(): void {
  const require = createRequire(import.meta.url);
  delete require.cache[require.resolve(PACKAGE)];
  runtime = undefined;
  parsers.clear();
}

/**
 * V8 would optimize a grammar's huge lexer in the background, which can take half a second and 500 MB, and holds up the
 * exit. It compiles a WebAssembly function at its first call, and never optimizes one that the filter then leaves out.
 * The flag is the whole process's, and V8 rejects bytecode saved under other flags, so `work` must be synchronous.
 */
function withoutOptimizing<Result>(work: () => Result): Result {
  // Loaded here, because that takes milliseconds and most stop hooks parse nothing.
  const { setFlagsFromString }: typeof import("node:v8") = createRequire(import.meta.url)("node:v8");
  // The filter names the one function that may be optimized. None has this number, and -1 turns the filter off.
  setFlagsFromString("--wasm-tier-up-filter=-2");
  try {
    return work();
  } finally {
    setFlagsFromString("--wasm-tier-up-filter=-1");
  }
}

async function parse(grammar: string, text: string): Promise<TreeSitter.Tree | null> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;
  // Another parse may have discarded the runtime in the meantime.
  if (parsers.get(grammar) !== loading) return parse(grammar, text);
  try {
    // A parse that ran out of time would otherwise be resumed.
    parser.reset();
    return withoutOptimizing(() => parser.parse(text, null, { progressCallback: deadline() }));
  } catch {
    discardRuntime();
    return null;
  }
}

/** What a file defines and where its comments are, or undefined if its language is not one that Kedge parses. */
export async function outlineOf(path: string, text: string): Promise<Outline | undefined> {
  const rules = rulesOf(path, text);
  if (!rules) return undefined;
  const tree = await parse(rules.grammar, text);
  if (!tree) return { definitions: [], comments: [], hasErrors: true };
  try {
    return new Walk(text, rules).run(tree.rootNode, deadline());
  } finally {
    tree.delete();
  }
}
