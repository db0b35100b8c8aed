import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { whySlow } from "../../scripts/patterns/slow-input.js";
import { scratchDir, writeFiles } from "../support/sandbox.js";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-patterns.js", import.meta.url));

test.each([
  { slow: /\s+$/, linear: /(?<!\s)\s+$/ },
  { slow: /\w+=/, linear: /\b\w+=/ },
  { slow: /\w+:/g, linear: /\w+:/y },
  { slow: /^\s*x/m, linear: /^\s*x/ },
  { slow: /^(a+)+$/, linear: /^(a+)+/ },
  { slow: /^(\w|\d)*$/, linear: /^(\w|-)*$/ },
  { slow: /^\w*\d\w*$/, linear: /^[a-z]*\d\w*$/ },
  { slow: /^a*A*$/i, linear: /^a*A*$/ },
  { slow: /^\p{L}*[а-я]*$/u, linear: /^\p{N}*[а-я]*$/u },
  { slow: /a.*b|a/g, linear: /a.{0,200}b|a/g },
  { slow: /a.{0,5000}b/, linear: /a.{0,1000}b/ },
  { slow: /(?:a|aa){1,60}b/, linear: /(?:a|ca){1,60}b/ },
  { slow: /a(?:.*b)?/g, linear: /a(?:[^a]*b)?/g },
  { slow: /a(?=.*)/g, linear: /^(?=.*a)/g },
  { slow: /(?<=^ *)x/, linear: /(?<=^ {0,8})x/ },
  { slow: /^(a+)\1b/, linear: /^(["']).*\1$/ },
  { slow: /<!--.*?-->/s, linear: /<!--.*?(?:-->|$)/s },
  { slow: /"(?:\\.|[^"\\])*"/, linear: /(?<!\\)"(?:\\.|[^"\\])*"/ },
])("$slow is slow, and $linear is not", ({ slow, linear }) => {
  expect(whySlow(slow)).toBeTypeOf("string");
  expect(whySlow(linear)).toBeUndefined();
});

test("names each slow pattern, however it is made, and each that it cannot check", () => {
  const root = scratchDir();
  writeFiles(root, {
    "parts.ts": "export const RUN: string = /a+/.source;",
    "a.ts": [
      'import { RUN } from "./parts.ts";',
      "export const literal = /b+$/;",
      'export const built = new RegExp(RUN + "$");',
      'export function local() { const end = "$"; return RegExp(RUN + end); }',
      "export const unknown = (given: string) => new RegExp(given);",
      'export const linear = new RegExp("^" + RUN);',
      "// Exempt from the pattern check: a reason.",
      "export const exempt = /c+$/;",
      "// Exempt from the pattern check: a reason.",
      "export const needless = /c+/;",
    ].join("\n"),
    "clients/opencode/plugin.ts": 'export const pluginText = () => "\\n/d+$/.test(text);";',
  });
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
  expect(stderr.trim().split("\n")).toEqual([
    'a.ts:2: the pattern may be worse than linear: it rescans "a" + "b".repeat(n)',
    'a.ts:3: the pattern may be worse than linear: it rescans "a" + "a".repeat(n)',
    'a.ts:4: the pattern may be worse than linear: it rescans "a" + "a".repeat(n)',
    "a.ts:5: the pattern cannot be built (given is not defined); give its variables in scripts/patterns/examples.js",
    "a.ts:10: the pattern is linear; delete its exemption",
    'clients/opencode/plugin.ts, in its program:2: the pattern may be worse than linear: it rescans "a" + "d".repeat(n)',
  ]);
  expect(status).toBe(1);
});
