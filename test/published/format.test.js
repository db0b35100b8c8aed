// A published file, as people really write and save it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFile, renderFile } from "../../dist/code/published/format.js";
import { createRedactor } from "../../src/model/redaction/redact.ts";
import { githubToken } from "../support/secrets.js";
import { withFields } from "./support.js";

const redact = createRedactor();
const parse = (content) => parseFile({ path: ".kedge/a.md", bytes: Buffer.from(content) }, redact);

test.each([
  ["Use pnpm, not npm.", "preference"],
  ["# Never force-push\n\nIt loses work.", "preference"],
  ["# Money\n\n- **Keep** amounts in cents.", "preference"],
  ["No default exports.", "preference"],
  ["Every handler must check the tenant.", "preference"],
  ["Before a release, run the browser tests.", "preference"],
  ["Staging is eu-west-1. You should know that.", "fact"],
  ["The cache is never cleared by a deploy.", "fact"],
  ["`make` builds the docs.", "fact"],
  ["Update is the slowest call.", "fact"],
  [withFields("kind: fact", "Never trust the clock."), "fact"],
  [withFields("kind: rule", "Tabs."), "preference"],
  [withFields("paths: docs/**", "British spelling."), "preference"],
])("the kind of %j is %s", (text, kind) => {
  expect(parse(text).memory.kind).toBe(kind);
});

test("line ends, a byte order mark and the ways to write a list change nothing", () => {
  const clean = withFields('paths: ["*.{ts,js}", "docs/**"]\nguard:\n  commands: ["npm install"]', "Never use npm.");
  const variants = [
    `\ufeff${clean.replaceAll("\n", "\r\n")}`,
    `\n${clean.trimEnd()}`,
    withFields("paths: *.{ts,js}, docs/**\ntags:\nguard:\n  commands: npm install\n  block: false", "Never use npm."),
    withFields("paths:\n  - *.{ts,js}\n  - docs/**\nguard: {commands: [npm install]}", "Never use\u200b npm."),
    withFields("paths:\n  - *.{ts,js} # code\n  - docs/** # prose\nguard: {commands: [npm install]}", "Never use npm."),
  ];
  for (const text of variants) expect(parse(text)).toMatchObject({ memory: parse(clean).memory, problems: [] });
});

test.each([
  ["", 1, "is empty"],
  [withFields("kind: fact", ""), 3, "is empty"],
  [Buffer.from("\ufeffNever use npm.", "utf16le"), 1, "UTF-8"],
  [Buffer.from("First.\nCaf\xe9", "latin1"), 2, "UTF-8"],
  [withFields("title: x\nkind: episode", "Text."), 3, '"kind"'],
  [withFields("id: 7", "Text."), 2, '"id"'],
  [withFields("kind: fact\nkind: fix", "Text."), 3, "YAML"],
  [withFields("title: x\npaths: [../other]", "Text."), 3, "inside the project"],
  [withFields("title: x\nguard:\n  command: npm", "Text."), 3, "guard.command"],
  [withFields("paths: src\nkind: fact", "Text."), 3, "Only a rule"],
  ["Text.\n<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> topic\n", 2, "conflict"],
])("%j is not served, and is named at its line", (content, line, cause) => {
  const { memory, problems } = parse(content);
  expect([memory, problems]).toMatchObject([
    undefined,
    [{ line, severity: "unusable", message: expect.stringContaining(cause) }],
  ]);
});

test("a field that Kedge does not know is named, and the memory is served", () => {
  expect(parse(withFields("kind: fact\nauthor: Ada", "Text."))).toMatchObject({
    memory: { body: "Text." },
    problems: [{ line: 3, severity: "warning" }],
  });
});

test("a secret is found behind an escape and in a file's name, and a placeholder is none", () => {
  const token = githubToken();
  const escaped = parse(withFields(`title: "\\x67${token.slice(1)}"`, "Text."));
  expect(escaped).toMatchObject({ problems: [{ severity: "secret", line: 2 }] });
  expect(JSON.stringify(escaped.memory)).not.toContain(token);
  const named = parseFile({ path: `.kedge/${token}.md`, bytes: Buffer.from("Text.") }, redact);
  expect(named.problems).toMatchObject([{ severity: "secret" }]);
  expect(parse("Connect to postgres://postgres:<password>@localhost/dev.").problems).toEqual([]);
});

test("what is written is read back, whatever its words", () => {
  const piece = fc.constantFrom(
    "a",
    "é",
    " ",
    ":",
    "#",
    '"',
    "'",
    "\\",
    "*",
    "-",
    "---",
    ",",
    "[",
    "{",
    "true",
    "中",
    "id: x",
  );
  const line = fc.array(piece, { maxLength: 8 }).map((pieces) => `${pieces.join("")}x`.trim().replace(/ +/g, " "));
  const words = fc.record({
    title: line,
    tags: fc.array(line, { maxLength: 3 }),
    lines: fc.array(line, { minLength: 1 }),
  });
  const property = fc.property(words, ({ lines, ...labels }) => {
    const memory = { id: "mem-aaaaaaaaaa", kind: "fact", body: lines.join("\n"), specs: [], ...labels };
    expect(parse(renderFile(memory))).toMatchObject({ memory, problems: [] });
  });
  fc.assert(property, { seed: 23, numRuns: 200 });
});
