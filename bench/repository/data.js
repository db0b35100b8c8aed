// Repositories of any size, in which every file calls one function, and the turns of sessions that work in them.
import { execFileSync } from "node:child_process";
import { utimesSync } from "node:fs";
import { join } from "node:path";

const FILES_IN_FOLDER = 50;
const FOLDERS_IN_AREA = 20;

/** It sorts after all of its callers, so it is not found by reading the first few of them. */
export const COMMON = { path: "src/util/money.js", symbol: "roundCents" };

export function pathOf(n) {
  const folder = Math.floor(n / FILES_IN_FOLDER);
  return `src/area${Math.floor(folder / FOLDERS_IN_AREA)}/part${folder}/order${n}.js`;
}

const moduleOf = (n) => `// Prices the orders of shop ${n}.
import { roundCents } from "../../util/money.js";

export const SHOP_${n}_FEE = ${n % 97};

export function priceOrder${n}(items, discount) {
  const sum = items.reduce((total, item) => total + item.cents, SHOP_${n}_FEE);
  return roundCents(sum * (1 - discount));
}
`;

/** A project with one commit. Git packs it, as it does a clone. */
export function createRepository(workspace, name, size) {
  const cwd = workspace.project(name);
  const files = [
    ["package.json", '{ "name": "shop", "scripts": { "test": "vitest" }, "devDependencies": { "vitest": "4" } }\n'],
    [COMMON.path, "export function roundCents(amount) {\n  return Math.round(amount);\n}\n"],
    ...Array.from({ length: size - 2 }, (_, n) => [pathOf(n), moduleOf(n)]),
  ];
  const input = [
    "commit refs/heads/main\ncommitter Dev <dev@example.com> now\ndata 5\nStart\n",
    ...files.map(([path, text]) => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`),
  ].join("");
  execFileSync("git", ["fast-import", "--quiet", "--date-format=now"], { cwd, env: workspace.env, input });
  workspace.git(cwd, "reset", "-q", "--hard");
  // Git reads a file again and again if it is as new as the index, which lasts only until someone runs `git status`.
  const earlier = new Date(Date.now() - 60_000);
  for (const [path] of files) utimesSync(join(cwd, path), earlier, earlier);
  workspace.git(cwd, "status", "--short");
  return cwd;
}

/** One turn as Claude Code records it: a question, an edit and an answer. */
export function turn({ session, cwd, asked, edited, answer }) {
  const record = (type, content) => {
    const about = { sessionId: session, cwd, gitBranch: "main", timestamp: new Date().toISOString() };
    return `${JSON.stringify({ type, message: { role: type, content }, ...about })}\n`;
  };
  return [
    record("user", asked),
    record("assistant", [{ type: "tool_use", id: "edit", name: "Edit", input: { file_path: join(cwd, edited) } }]),
    record("user", [{ type: "tool_result", tool_use_id: "edit", content: "The file has been updated." }]),
    record("assistant", [{ type: "text", text: answer }]),
  ].join("");
}
