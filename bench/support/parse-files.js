// The baseline for a check: load the grammar, and parse each named TypeScript file once.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { Language, Parser } = require("@vscode/tree-sitter-wasm");

await Parser.init();
const parser = new Parser();
parser.setLanguage(await Language.load(require.resolve("@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm")));
for (const file of process.argv.slice(2)) {
  if (parser.parse(readFileSync(file, "utf8")).rootNode.hasError) throw new Error(`${file} is not valid TypeScript.`);
}
