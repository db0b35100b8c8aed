import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { outlineOf } from "../../../src/code/syntax/parse.ts";
import { scaled } from "../../support/runs.js";
import { SAMPLES } from "./samples.js";

function spell({ name, containers, kind, params, value, exported, local }, text) {
  const reach = exported ? "+" : local ? "~" : "-";
  const signature = params ? `(${params.join(", ")})` : "";
  return `${reach}${kind} ${[...containers, name].join(".")}${signature}${value ? ` = ${text.slice(...value)}` : ""}`;
}

test.each(SAMPLES)("finds what %s defines", async (path, text, expected) => {
  for (const variant of [text, `\ufeff${text.replaceAll("\n", "\r\n")}`]) {
    const { definitions, hasErrors } = await outlineOf(path, variant);
    expect(definitions.map((definition) => spell(definition, variant))).toEqual(expected);
    expect(hasErrors).toBe(false);
  }
});

test.each([
  ["a.js", "/* é😀 */ ", "export const f = (a) => ", "a;", "", ["/* é😀 */"]],
  ["a.js", "x; ", "app.f = function () ", "{}", "; // 😀", ["// 😀"]],
  ["a.ts", "@d('😀') ", "export class f<T> ", "{}", "", []],
  ["a.ts", "class A { @d /* c */ ", "private f(): void ", "{}", " }", ["/* c */"]],
  ["a.py", '# é\n"""😀"""\n@d\n', "def f(a):\n  ", "'doc'\n  'no'", "\n", ["# é", '"""😀"""', "'doc'"]],
  ["a.go", "package p\n// 😀\n", "type f struct ", "{}", "\n", ["// 😀"]],
  ["a.rs", "/* 😀 */ #[inline] ", "pub fn f() -> u8 ", "{ 1 }", "", ["/* 😀 */"]],
  ["a.java", "class A { /** 😀 */ @Override ", "public void f() ", "{}", " }", ["/** 😀 */"]],
  ["a.cs", "class A { /* 😀 */ [Fact] ", "public int f() ", "=> 1;", " }", ["/* 😀 */"]],
  ["a.cpp", "// 😀\n", "template <class T> T f() ", "{}", "", ["// 😀"]],
  ["a.c", "", "#define f 1", "", " // 😀\n", ["// 😀"]],
  ["a.rb", "# 😀\n", "def f(a)\n  ", "a\nend", "\n", ["# 😀"]],
  ["a.php", "<?php # 😀\n#[A] ", "function f() ", "{}", "", ["# 😀"]],
  ["a.sh", "# 😀\n", "f() ", "{ case $1 in a) [[ $2 == b ]] ;; esac; }", "\n", ["# 😀"]],
])("places the head, body and comments in %s: %s%s", async (path, before, head, body, after, comments) => {
  const text = before + head + body + after;
  const outline = await outlineOf(path, text);
  const { span, headEnd } = outline.definitions.find(({ name }) => name === "f");
  expect([text.slice(span[0], headEnd), text.slice(headEnd, span[1])]).toEqual([head, body]);
  expect(outline.comments.map((comment) => text.slice(...comment))).toEqual(comments);
});

test("a class with two constructors has no parameters of its own", async () => {
  const { definitions } = await outlineOf("A.java", "class A { A(int a) {} A(int a, int b) {} }");
  expect(definitions.map(({ params }) => params)).toEqual([undefined, ["a"], ["a", "b"]]);
});

test("keeps what it can read of a broken file", async () => {
  const outline = await outlineOf("a.js", "function whole() {}\nfunction broken( {");
  expect(outline).toMatchObject({ hasErrors: true, definitions: [{ name: "whole" }] });
});

test("gives nothing for a language that it does not parse", async () => {
  expect(await outlineOf("a.sql", "select 1")).toBeUndefined();
});

test("text that makes a grammar abort does not affect other files", async () => {
  const texts = ["def f; end", `<<${"A".repeat(256)}\nx\n`, "def g; end"];
  expect(await Promise.all(texts.map((text) => outlineOf("a.rb", text)))).toMatchObject([
    { hasErrors: false, definitions: [{ name: "f" }] },
    { hasErrors: true, definitions: [] },
    { hasErrors: false, definitions: [{ name: "g" }] },
  ]);
});

test("gives up on a parse that runs out of time, and starts the next afresh", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 60_000));
  const late = await outlineOf("a.js", "let a;\n".repeat(1000)).finally(() => clock.mockRestore());
  expect(late).toEqual({ definitions: [], comments: [], hasErrors: true });
  expect(await outlineOf("a.js", "let b;")).toMatchObject({ hasErrors: false, definitions: [{ name: "b" }] });
});

const nest = (open, core, close) => open.repeat(10_000) + core + close.repeat(10_000);

test.each([
  ["a.js", "functions", `function f() {}\n${nest("function g() {", "", "}")}`],
  ["a.js", "patterns", `function f(${nest("[", "a", "]")}) {}`],
  ["a.js", "assignments", `var f = ${nest("a = ", "1", "")}`],
  ["a.py", "brackets", `f = ${nest("(", "1", ")")}`],
  ["a.c", "quotes in a macro", `#define f ${nest('\\"', "", '\\"')}\n`],
  ["a.c", "pointers", `int ${nest("*", "f", "")};`],
])("reads %s with deeply nested %s", async (path, _, text) => {
  expect((await outlineOf(path, text)).definitions[0].name).toBe("f");
});

test("damaged text still gives spans that are ordered and inside it", async () => {
  const damage = fc.tuple(fc.constantFrom(...SAMPLES), fc.nat(), fc.nat(20), fc.string({ maxLength: 4 }));
  const property = fc.asyncProperty(damage, async ([[path, whole], place, cut, insert]) => {
    const at = place % whole.length;
    const text = whole.slice(0, at) + insert + whole.slice(at + cut);
    let previous = 0;
    for (const { span, headEnd } of (await outlineOf(path, text)).definitions) {
      const offsets = [previous, span[0], headEnd, span[1], text.length];
      expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
      previous = span[0];
    }
  });
  await fc.assert(property, { seed: 1, numRuns: scaled(500) });
});
