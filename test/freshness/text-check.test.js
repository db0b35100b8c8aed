import fc from "fast-check";
import { expect, test } from "vitest";
import { assess } from "../../src/code/fresh/assess.ts";
import { checkAsText } from "../../src/code/fresh/quick-judge.ts";
import { Source } from "../../src/code/source.ts";
import { outlineOf } from "../../src/code/syntax/parse.ts";
import { LANGUAGES } from "./languages.js";
import { createProject, numbered } from "./support.js";

async function anchorsFor(path, code, memories) {
  const { store, save } = await createProject({ [path]: code });
  const anchors = [];
  for (const [body, symbol] of memories) {
    anchors.push(...(await store.show(await save(body, symbol ? `${path}#${symbol}` : path))).anchors);
  }
  return anchors;
}

const asIs = (text) => text;
const isServedAsText = (anchor, code) =>
  (checkAsText(anchor, new Source(anchor.path, code), asIs)?.freshness ?? "stale") !== "stale";
const parsed = async (path, code) => new Source(path, code, await outlineOf(path, code));

test.each(LANGUAGES)("in $path, text alone serves what holds and nothing that is stale", async (language) => {
  const { path, code, comment, wider = ["parse()", "read()"] } = language;
  const memories = [
    ["Keep it pure.", "parse"],
    ["Keep it short.", "SEPARATOR"],
    ["It calls `split`.", "parse"],
    ["Take care."],
  ];
  const anchors = await anchorsFor(path, code, memories);
  const harmless = [
    ["return 1", "return 2"],
    [/\n\n/g, `\n\n${comment} parse(a, b)\n`],
    [/\n\n/g, "\n\n\n"],
  ];
  for (const edit of harmless) {
    expect(
      anchors.filter((anchor) => !isServedAsText(anchor, code.replace(...edit))),
      String(edit),
    ).toEqual([]);
  }

  const edits = [
    ...harmless,
    wider,
    ["parse", "read"],
    ["parse", "parse_all"],
    ["SEPARATOR", "OLD_SEPARATOR"],
    ["split", "cut"],
    ["split", "splitter"],
    [/\btext\b/, "input"],
    [/\btext\b/, "{ text }"],
    ...['","', '"; "', '""', '", " + "x"', '", ".trim()', '"( "'].map((value) => ['", "', value]),
    [/^.*split.*\n/m, ""],
    [/^(\s*)(.*split.*)/m, `$1${comment} $2`],
    [/^(\s*)(.*SEPARATOR.*)/m, `$1${comment} $2`],
    [/^(.*)split(.*)$/m, `$1cut$2 ${comment} split(text)`],
    [/^(.*split.*\n)([\s\S]*)(^.*return 1)/m, "$2$1$3"],
    [/^.*parse.*\n/m, (line) => `${comment} ${line}${line.replace(...wider)}`],
  ];
  let stale = 0;
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...edits), { minLength: 1, maxLength: 3 }),
    async (chosen) => {
      const changed = chosen.reduce((text, edit) => text.replace(...edit), code);
      const source = await parsed(path, changed);
      for (const anchor of anchors.filter((anchor) => assess(anchor, source, asIs).freshness === "stale")) {
        stale++;
        expect(isServedAsText(anchor, changed), `${anchor.symbol} in\n${changed}`).toBe(false);
      }
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 150 });
  expect(stale).toBeGreaterThan(50);
});

test.each([
  {
    trap: "a constructor",
    path: "a.js",
    symbol: "Cart",
    before: "class Cart {\n  constructor(a) {}\n}\n",
    after: "class Cart {\n  constructor(a, b) {}\n}\n",
  },
  {
    trap: "destructuring",
    path: "a.js",
    symbol: "run",
    before: "function run(a, b) {}\n",
    after: "function run({ a, b }) {}\n",
  },
  {
    trap: "a new namesake",
    path: "a.py",
    symbol: "A.run",
    before: "class A:\n  def run(a):\n    pass\n",
    after: "class A:\n  def run(a, b):\n    pass\nclass B:\n  def run(a):\n    pass\n",
  },
  {
    trap: "a subclass",
    path: "a.py",
    symbol: "A.run",
    before: "class A:\n  def run(a):\n    pass\n",
    after: "class A:\n  def run(a, b):\n    pass\nclass B(A):\n  def run(a):\n    pass\n",
  },
  {
    trap: "a nested namesake",
    path: "a.py",
    symbol: "run",
    before: "def run(a):\n  pass\n",
    after: "def run(a, b):\n  def run(a):\n    pass\n",
  },
  {
    trap: "a call",
    path: "a.js",
    symbol: "A.run",
    before: "class A {\n  run(a) {}\n}\n",
    after: "class A {\n  go(a) {\n    run(a);\n  }\n}\n",
  },
  {
    trap: "a keyword argument",
    path: "a.py",
    symbol: "LIMIT",
    before: "LIMIT = 5\n",
    after: "setup(\n  LIMIT=5,\n  other=1,\n)\n",
  },
  {
    trap: "a template",
    path: "a.js",
    symbol: "run",
    before: "function run(a) {}\n",
    after: "const old = `\nfunction run(a) {}\n`;\n",
  },
  {
    trap: "a string",
    path: "a.py",
    symbol: "LIMIT",
    before: "LIMIT = 5\n",
    after: 'OLD = """\nLIMIT = 5\nX = 1"""\nprint("LIMIT = 5")\n',
  },
  {
    trap: "a tight comment",
    path: "a.py",
    symbol: "run",
    body: "It calls `split`.",
    before: "def run(a):\n  split(a)\n",
    after: "def run(a):\n  cut(a)#split(a)\n",
  },
  {
    trap: "a block comment",
    path: "a.rb",
    symbol: "run",
    before: "def run(a)\nend\n",
    after: "=begin\ndef run(a)\nend\n=end\n",
  },
  {
    trap: "wrapped parameters",
    path: "a.rb",
    symbol: "run",
    before: "def run\nend\n",
    after: "def run(\n  *all\n)\nend\n",
  },
  {
    trap: "the next function",
    path: "a.js",
    symbol: "run",
    body: "It calls `split`.",
    before: "function run(a) { split(a); }\n",
    after: "function run(a) { cut(a); } function go(a) { split(a); }\n",
  },
])("text is not misled by $trap", async ({ path, symbol, body = "Take care.", before, after }) => {
  const [anchor] = await anchorsFor(path, before, [[body, symbol]]);
  expect(isServedAsText(anchor, `\n${before}`)).toBe(true);
  expect(assess(anchor, await parsed(path, after), asIs).freshness).toBe("stale");
  expect(isServedAsText(anchor, after)).toBe(false);
});

test.each([
  {
    what: "a formatter's work",
    path: "a.ts",
    symbol: "run",
    before: 'export const run = (a, b = "x") => {\n  go(a);\n};\n',
    after: "export const run = (\n\ta,\n\tb = 'x',\n) => {\n\tgo(a)\n}\n",
  },
  {
    what: "an arrow's brackets",
    path: "a.js",
    symbol: "run",
    before: "const run = a => go(a);\n",
    after: "const run = (a) => go(a);\n",
  },
  {
    what: "a wrapped list",
    path: "a.js",
    symbol: "ALL",
    before: 'const ALL = ["a", "b"];\n',
    after: "const ALL = [\n  'a',\n  'b',\n]\nrun();\n",
  },
  {
    what: "an exported object's method",
    path: "a.js",
    symbol: "run",
    before: "module.exports = {\n  run(a) {\n    go(a);\n  },\n};\n",
    after: "module.exports = {\n  size: 1,\n  run(a) {\n    go(a, 1);\n  },\n};\n",
  },
  {
    what: "one of two namesakes",
    path: "a.py",
    symbol: "A.run",
    before: "class A:\n  def run(a):\n    pass\nclass B:\n  def run(a):\n    pass\n",
    after: "class A:\n  def run(a):\n    go()\nclass B:\n  def run(a):\n    pass\n",
  },
  {
    what: "a method below a template",
    path: "a.js",
    symbol: "A.run",
    before: "class A {\n  run(a) {}\n}\n",
    after: "class A {\n  help = `\nsee /* it's\n`;\n  run(a) {}\n}\n",
  },
  {
    what: "a value below a long string",
    path: "a.py",
    symbol: "LIMIT",
    before: "LIMIT = 5\n",
    after: 'HELP = dedent("""\n  text\n""")\nLIMIT = 5\n',
  },
  { what: "a plain file at 40%", path: "a.txt", before: numbered(10), after: numbered(10).replace(/= [0-3]/g, "= x") },
])("text settles $what", async ({ path, symbol, before, after }) => {
  const [anchor] = await anchorsFor(path, before, [["Take care.", symbol]]);
  expect(isServedAsText(anchor, after)).toBe(true);
});
