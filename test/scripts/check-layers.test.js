import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { scratchDir, writeFiles } from "../support/sandbox.js";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-layers.js", import.meta.url));

function check(files) {
  const root = scratchDir();
  writeFiles(root, files);
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
  return { status, faults: stderr.split("\n").filter(Boolean) };
}

test("names the line of an upward import in every form", () => {
  const lines = [
    'import { a } from "../recall/x.ts";',
    'import type { B } from "../recall/x.ts";',
    'import { type C } from "../recall/x.ts";',
    'import "../recall/x.ts";',
    'export * from "../recall/x.ts";',
    'export type { D } from "../recall/x.ts";',
    'const lazy = () => import("../recall/x.ts");',
    "const template = () => import(`../recall/x.ts`);",
    'type E = import("../recall/x.ts").E;',
    'const required = require("../recall/x.ts");',
  ];
  expect(check({ "store/a.ts": lines.join("\n") })).toEqual({
    status: 1,
    faults: lines.map((_, index) => `store/a.ts:${index + 1}: imports ../recall/x.ts, but recall is above store`),
  });
});

test.each([
  { file: "cli/a.ts", from: "../mcp/x.ts", fault: "cli and mcp may not import each other" },
  { file: "hooks/hosts/a.ts", from: "../../index.ts", fault: "an entry point is above hooks" },
  { file: "api/a.ts", from: "kedge", fault: "an entry point is above api" },
  { file: "model/a.ts", from: "node:fs/promises", fault: "model does no I/O" },
  { file: "model/a.ts", from: "child_process", fault: "model does no I/O" },
  { file: "store/a.ts", from: "../../test/x.js", fault: "it is in no layer" },
  { file: "recall/a.ts", from: "../store/write/commit.ts", fault: "private to the store" },
  { file: "recall/a.ts", from: "../store/maintenance.ts", fault: "recall may not use the store's own files" },
  { file: "utils/a.ts", from: "zod", fault: "utils is in no layer" },
])("refuses $from in $file", ({ file, from, fault }) => {
  expect(check({ [file]: `import "${from}";` })).toEqual({ status: 1, faults: [expect.stringContaining(fault)] });
});

test("accepts imports that point down, stay in a folder or join two workflows", () => {
  const files = {
    "main.ts": 'import "./cli/a.ts"; import "./index.ts"; import "../package.json";',
    "hooks/hosts/a.ts": 'import "../host.ts"; import "../../model/a.ts"; import "node:fs";',
    "doctor/a.ts": 'import "../setup/a.ts";',
    "model/a.ts": 'import "zod"; import "node:crypto";\n// import "../cli/a.ts";\nconst text = \'import "node:fs"\';',
  };
  expect(check(files)).toEqual({ status: 0, faults: [] });
});

test("refuses a cycle, even one of types", () => {
  const files = { "store/a.ts": 'import "./b.ts";', "store/b.ts": 'import type { A } from "./a.ts";' };
  expect(check(files)).toEqual({ status: 1, faults: ["a cycle of imports: store/a.ts > store/b.ts > store/a.ts"] });
});

test("refuses SQL against the store's tables from outside the store", () => {
  const query = 'db.all("SELECT id FROM memories");';
  const files = { "recall/a.ts": `db.all("SELECT doc FROM search");\n${query}`, "store/a.ts": query };
  expect(check(files).faults).toEqual(["recall/a.ts:2: names the store's table memories; ask the Catalog instead"]);
});
