import { execFileSync } from "node:child_process";
import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readFiles, writeFiles } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { check, commit, places, remove, shop } from "./support.js";

const LIBRARY = new URL("../../dist/index.js", import.meta.url);
const TAX = "Rates are in `src/tax.js`.";

test("a path that was deleted before its line was written is reported, and so is a requirement that was never true", () => {
  const box = shop({ "go.mod": "module shop\n\ngo 1.24\n" });
  remove(box, "src/tax.js");
  commit(box, {});
  commit(box, {
    "AGENTS.md": `${TAX}\n\nAdd src/coupon.js.\n\nIt needs Go 1.21+.\n\nIt was begun with Go 1.18.\n\nCoupons live in src/promo/.\n\nSee src/a.js in the SDK.\n`,
  });
  expect(places(check(box))).toEqual(["AGENTS.md:1", "AGENTS.md:5", "AGENTS.md:9"]);
});

test("a command that may be another project's, or that a rival spells otherwise, is neither reported nor corrected wrongly", () => {
  const lines = [
    "Inside the container, run `npm run seed`.",
    "Run `cd my-app && npm run seed`.",
    "Run `yarn lint`.",
    "Run `yarn run lint`.",
  ];
  const box = shop({ "package.json": '{"scripts":{"lint":"x"}}', "yarn.lock": "", "AGENTS.md": lines.join("\n\n") });
  remove(box, "yarn.lock");
  commit(box, { "package-lock.json": "{}" });
  const { instructions } = box.json(["check", "--instructions"]);
  expect(instructions.map(({ line, corrected }) => [line, corrected])).toEqual([
    [5, null],
    [7, "Run `npm run lint`."],
  ]);
});

test("with no init, it gives the line, the correction and the commit, and writes nothing", () => {
  const box = shop({ "AGENTS.md": "# Shop\n\n- Totals are made\n  in `src/cart.js`.\n" });
  expect(box.run(["check", "--instructions"])).toMatchObject({
    status: 0,
    stdout: "Found no false line in AGENTS.md.\n",
  });
  box.git("mv", "src/cart.js", "src/basket.js");
  const moved = commit(box, {});
  commit(box, { "src/later.js": "" });
  const before = readFiles(box.repo);

  const { status, stdout } = box.run(["check", "--instructions"], { spawns: true, cwd: join(box.repo, "web") });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^AGENTS\.md:4: .*\n +4 \| in `src\/cart\.js`\.\n +fix \| in `src\/basket\.js`\.\n +since /);
  // The library runs in Node itself, since Vitest imports bundles more leniently.
  const script = `import("${LIBRARY}").then((kedge) => kedge.checkInstructions()).then(JSON.stringify).then(console.log)`;
  const { instructions } = JSON.parse(execFileSync(process.execPath, ["-e", script], { cwd: box.repo, env: box.env }));
  expect(instructions).toMatchObject([
    { file: "AGENTS.md", line: 4, moved_to: "src/basket.js", broken_by: { commit: moved, subject: "Change" } },
  ]);
  expect(check(box).instructions).toEqual(instructions);
  expect(readFiles(box.repo)).toEqual(before);
  expect(readdirSync(box.home)).toEqual([]);
});

describe("which files are read", () => {
  const read = [
    "AGENTS.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
    ".github/instructions/tax.instructions.md",
    ".cursor/rules/tax.mdc",
    ".claude/rules/money/tax.md",
    ".claude/skills/tax/SKILL.md",
    ".agents/skills/tax/SKILL.md",
    "web/AGENTS.md",
    "docs/imported.md",
  ];
  const unread = [
    "README.md",
    "docs/agents.md",
    "test/fixtures/app/AGENTS.md",
    "templates/app/CLAUDE.md",
    "vendor/lib/AGENTS.md",
    ".claude/skills/tax/sample/AGENTS.md",
  ];
  function withEveryFile() {
    const box = shop({
      ...Object.fromEntries([...read, ...unread].map((path) => [path, TAX])),
      "CLAUDE.md": "@docs/imported.md",
    });
    symlinkSync("AGENTS.md", join(box.repo, "web/CLAUDE.md"));
    remove(box, "src/tax.js");
    return box;
  }

  test.each([[[]], [["--ref", "HEAD"]]])("those that clients load, each once: %j", (args) => {
    const { instructions, unchecked } = check(withEveryFile(), ...args);
    expect(instructions.map(({ file }) => file).sort()).toEqual(read.toSorted());
    expect(unchecked).toEqual([]);
  });

  test("only those that are named, from the current folder", () => {
    const box = withEveryFile();
    const result = box.json(["check", "--instructions", "../README.md", "CLAUDE.md", "AGENTS.md"], {
      cwd: join(box.repo, "web"),
    });
    expect(places(result)).toEqual(["README.md:1", "web/AGENTS.md:1"]);
  });

  test("one that git ignores, as it is on disk", () => {
    const box = shop({ ".gitignore": "CLAUDE.local.md\n" });
    writeFiles(box.repo, { "CLAUDE.local.md": TAX });
    rmSync(join(box.repo, "src/tax.js"));
    expect(places(check(box))).toEqual(["CLAUDE.local.md:1"]);
  });
});

test.each([
  { name: "a heading", text: "# Shop\n\nTaxes (`src/tax.js`)\n---\n", lines: [3] },
  {
    name: "a table",
    text: "| File | Job |\n|---|---|\n| `src/cart.js` | Totals |\n| `src/tax.js` | Rates |\n",
    lines: [4],
  },
  { name: "a shell block in a list", text: "1. Then:\n\n   ```sh\n   ls\n   node src/tax.js\n   ```\n", lines: [5] },
  { name: "a shell block in a quote", text: "> ```sh\n> node src/tax.js\n> ```\n", lines: [2] },
  { name: "an indented block", text: "Run this.\n\n    ls\n    node src/tax.js\n", lines: [4] },
  { name: "text between tags", text: `<rules>\n${TAX}\n</rules>\n`, lines: [2] },
  { name: "a file saved on Windows", text: `\ufeff---\r\nglobs: src/tax.js\r\n---\r\n\r\n${TAX}`, lines: [5] },
  { name: "a claim made twice on a line", text: `${TAX} Keep \`src/tax.js\` short.`, lines: [1] },
  { name: "comments", text: `<!--\n\n${TAX}\n-->\n\nHello <!-- ${TAX} -->\n\nUse \`<!--\`. ${TAX}`, lines: [8] },
  { name: "a sample of code", text: "```js\nimport './src/tax.js';\n```\n", lines: [] },
  { name: "history", text: `## Background\n\n${TAX}\n\n### More\n\n${TAX}\n\n## Layout\n\n${TAX}`, lines: [11] },
  {
    name: "a list of what is gone",
    text: `These were removed:\n\n- \`src/tax.js\`\n\nThese are new:\n\n- ${TAX}`,
    lines: [7],
  },
  { name: "a silenced line", text: `- ${TAX} <!-- kedge-ignore -->\n- ${TAX}`, lines: [2] },
  { name: "a silenced command", text: "```sh\nnode src/tax.js # kedge-ignore\nnode src/tax.js\n```", lines: [3] },
  {
    name: "another spelling of a file's name, unless it is a word of prose",
    text: "# Project Agents.md\n\nThis Agents.md file is short.\n\nEdit `Agents.md`.\n\nEdit src/Cart.js first.",
    lines: [5, 7],
  },
  { name: "what never held", text: "Put hooks in `src/hooks/use-thing.js`.", lines: [] },
  {
    name: "a heading's folder",
    text: "## In `web/`\n\nSee `./pages/home.js`.\n\n## Else\n\nSee `./pages/home.js`.",
    lines: [3],
  },
  {
    name: "a lead-in's folder",
    text: "After `cd web`:\n\n- `node ./pages/home.js`\n\nSee `./pages/home.js`.",
    lines: [3],
  },
])("reads $name", ({ text, lines }) => {
  const box = shop({ "AGENTS.md": text });
  remove(box, "src/tax.js", "web/pages/home.js");
  expect(check(box).instructions.map(({ line }) => line)).toEqual(lines);
});

test("a long line is quoted around its claim, a link is corrected twice, and a merge is not blamed", () => {
  const box = shop({ "AGENTS.md": `${"Be brief. ".repeat(30)}See [src/cart.js](src/cart.js).` });
  box.git("checkout", "-qb", "change");
  box.git("mv", "src/cart.js", "src/basket.js");
  const moved = commit(box, {});
  box.git("checkout", "-q", "main");
  box.git("merge", "-q", "--no-ff", "change");
  const { stdout } = box.run(["check", "--instructions"]);
  expect(stdout).toMatch(/fix \| ….{20,60}See \[src\/basket\.js\]\(src\/basket\.js\)\.\n/);
  expect(stdout).toContain(`since ${moved.slice(0, 8)}`);
});

test("a broken link is reported even if it never led anywhere, but not in a skill, which may be a copy", () => {
  const text = "See [the guide](guide.md) and [the page](../web/index.html).";
  const box = shop({ ".github/copilot-instructions.md": text, ".claude/skills/shop/SKILL.md": text });
  expect(places(check(box))).toEqual([".github/copilot-instructions.md:1"]);
});

test.each([
  { edit: "reworded", files: { "CLAUDE.md": "# Shop\n\nLook in `src/tax.js` for a rate." }, found: "CLAUDE.md:3" },
  {
    edit: "rewritten under a new name",
    files: { "CLAUDE.md": "@AGENTS.md", "AGENTS.md": "VAT: `src/tax.js`" },
    found: "AGENTS.md:1",
  },
  {
    edit: "moved into a rule",
    files: { "CLAUDE.md": "", ".claude/rules/tax.md": TAX },
    found: ".claude/rules/tax.md:1",
  },
])("a false line is still found after it is $edit", ({ files, found }) => {
  const box = shop({ "CLAUDE.md": TAX });
  remove(box, "src/tax.js");
  commit(box, files);
  expect(places(check(box))).toEqual([found]);
});

test("a named file is followed through a rename", () => {
  const box = shop({ "notes.md": TAX });
  remove(box, "src/tax.js");
  box.git("mv", "notes.md", "guide.md");
  commit(box, {});
  expect(places(check(box, "guide.md"))).toEqual(["guide.md:1"]);
});

test("--diff keeps what the change broke or added, and --ref reads a commit", () => {
  const box = shop({ "AGENTS.md": `- ${TAX}\n- Totals are in \`src/cart.js\`.\n- See [the guide](old.md).\n` });
  remove(box, "src/tax.js");
  box.git("checkout", "-qb", "change");
  expect(box.run(["check", "--instructions", "--diff", "main"]).status).toBe(0);
  box.git("mv", "AGENTS.md", "CLAUDE.md");
  remove(box, "src/cart.js");
  writeFiles(box.repo, { "GEMINI.md": "See [the guide](new.md)." });
  expect(places(check(box, "--diff", "main"))).toEqual(["CLAUDE.md:2", "GEMINI.md:1"]);
  expect(places(check(box, "--ref", "main"))).toEqual(["AGENTS.md:1", "AGENTS.md:3"]);
});

test.each([
  { clone: "--depth=1", says: /is shallow.*AGENTS\.md.*--unshallow/ },
  { clone: "--filter=blob:none", says: /lacks old versions.*AGENTS\.md.*--filter/ },
  { clone: "--depth=1", drops: ".git", says: /no git history/ },
])("a clone with $clone says what it could not check: $says", ({ clone, drops, says }) => {
  const box = shop({ "AGENTS.md": "Rates are in `tax.js`." });
  remove(box, "src/tax.js");
  commit(box, { "AGENTS.md": "Look in `tax.js` for a rate." });
  box.git("config", "uploadpack.allowFilter", "true");
  const cwd = join(box.root, "clone");
  box.git("clone", "-q", clone, `file://${box.repo}`, cwd);
  if (drops) rmSync(join(cwd, drops), { recursive: true });
  expect(box.run(["check", "--instructions"], { cwd })).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(says),
  });
});

test("lines with one cause are shown together", () => {
  const box = shop({ "AGENTS.md": `${`- ${TAX}\n`.repeat(4)}\n${TAX}` });
  remove(box, "src/tax.js");
  const { stdout } = box.run(["check", "--instructions"]);
  expect(stdout.match(/Rates/g)).toHaveLength(1);
  expect(stdout).toMatch(/also on lines 2-4, 6\n.*Found 5 false lines in AGENTS\.md\./s);
});

test("every format keeps the file's words as text, and none gives a secret", () => {
  const token = githubToken();
  const text = `${TAX} 100% <img src=x> | @team \x1b[2J ${token}\n\n<private>\nOur rates: \`src/tax.js\`\n</private>`;
  const box = shop({ "a,b:c/AGENTS.md": text });
  remove(box, "src/tax.js");
  const [plain, markdown, github, json] = ["text", "markdown", "github", "json"].map(
    (format) => box.run(["check", "--instructions", "--format", format]).stdout,
  );
  for (const hidden of [token, "\x1b", "Our rates"]) expect(plain + markdown + github + json).not.toContain(hidden);
  expect(markdown).toContain("\\<img src\\=x\\> \\| \\@&#8203;team");
  expect(github).toMatch(/^::error file=a%2Cb%3Ac\/AGENTS\.md,line=1,title=False instruction::.*%0Asince /);
});

test.each([
  [["check", "--instructions", "--format=github", "--ref", "HEAD", "AGENTS.md"]],
  [["--json", "check", "--diff", "HEAD~", "--instructions"]],
  [["check", "--instructions", "--format", "json"]],
  [["check", "--instructions", "--format", "markdown"]],
  [["check", "--instructions", "--format", "yaml"]],
  [["check", "--instructions", "--diff", "nowhere"]],
  [["recall", "--instructions"]],
])("the quick start of the command gives what the whole command line does: %j", (args) => {
  const box = shop({ "AGENTS.md": TAX });
  remove(box, "src/tax.js");
  // An option that the quick start does not know leaves the work to the whole command line.
  const { status, stdout, stderr } = box.run(["--home", box.kedgeHome, ...args], { spawns: true });
  expect(box.run(args, { spawns: true })).toMatchObject({ status, stdout, stderr });
});

test.each([
  { args: ["--instructions", "missing.md"], code: "NOT_FOUND" },
  { args: ["--instructions", "src"], code: "INVALID_INPUT" },
  { args: ["--instructions", "../outside.md"], code: "INVALID_INPUT" },
  { args: ["--instructions", "--diff", "nowhere"], code: "NOT_FOUND" },
  { args: ["--instructions", "--ref", "nowhere"], code: "NOT_FOUND" },
  { args: ["AGENTS.md"], code: "INVALID_INPUT" },
])("check $args is refused", ({ args, code }) => {
  expect(shop({ "AGENTS.md": TAX }).json(["check", ...args])).toMatchObject({ ok: false, code });
});

test("a command runs in the folder that its sentence names, and what was removed or verified is history", () => {
  const manifest = (scripts, vite) => JSON.stringify({ scripts, devDependencies: { vite } });
  const lines = [
    "Run `npm run e2e` (or `npm run e2e:watch` while you work) from `web/`.",
    "In `web/`, run `npm run e2e`.",
    "Run `npm run e2e` in the `web` folder.",
    "Run `npm run e2e` for changes in `web/`.",
    "Run `npm run unit` from `web/`.",
    "The plugin was verified against vite@8.0.0.",
    "We build with vite@8.0.0.",
    "The dead `src/tax.js` `taxOf`, was removed in March.",
  ];
  const scripts = { e2e: "true", "e2e:watch": "true" };
  const box = shop({
    "package.json": manifest(scripts, "8.0.0"),
    "web/package.json": manifest({ ...scripts, unit: "true" }),
    "AGENTS.md": lines.map((line) => `- ${line}\n`).join(""),
  });
  commit(box, { "package.json": manifest({}, "8.1.5"), "web/package.json": manifest(scripts) });
  remove(box, "src/tax.js");
  expect(check(box).instructions.map(({ line }) => line)).toEqual([4, 5, 7]);
});
