import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ListedWorkTree } from "../../src/code/tree/listed-work-tree.ts";
import { IndexedWorkTree } from "../../src/code/word-index/indexed-work-tree.ts";
import { updateWordIndex } from "../../src/code/word-index/update.ts";
import { recipeOf, WordIndexReader } from "../../src/code/word-index/word-index.ts";
import { createProject } from "../freshness/support.js";
import { gitCallsOf } from "../support/git-calls.js";
import { filesHolding } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";

const defining = (name) => `export function ${name}(cents) {\n  return cents;\n}\n`;
const callers = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/c${n}.js`, `function f${n}() {\n  return roundCents(${n});\n}\n`]),
  );
const FILES = {
  ".gitignore": "out/\n",
  "src/money.js": defining("roundCents"),
  "src/cli.js": 'program.option("--no-dry-run").option("--force", "quiet");\n',
  "src/copy.js": defining("roundCents"),
  "app.yml": "line-length: 100\n",
};
const WORDS = ["roundCents", "addTax", "dry-run", "--force", "--quiet", '"quiet"', "line-length", "line", "run-dry"];

const indexFile = ({ store }) => join(store.path, "index/.cache/words.sqlite");
const replaced = (bytes, from, to) => Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");
const anchorsOf = async ({ store }, body) => (await store.remember({ body })).anchors;
const onBranch = (project, files) => {
  project.git("checkout", "-qb", "other");
  project.write(files);
  project.commit();
};

test.each([
  ["nothing", () => {}],
  ["an edit", (it) => it.write({ "src/money.js": defining("addTax") })],
  ["an untracked file", (it) => it.write({ "new/my tax.js": defining("addTax") })],
  ["an ignored file", (it) => it.write({ "out/tax.js": defining("addTax") })],
  ["a file too large to read", (it) => it.write({ "data.json": `"addTax"${" ".repeat(3_000_000)}` })],
  ["a deletion", (it) => it.remove("src/money.js")],
  ["a staged rename", (it) => it.git("mv", "src/money.js", "cents.js")],
  ["a file taken out of git", (it) => it.git("rm", "-q", "--cached", "src/money.js")],
  ...["--assume-unchanged", "--skip-worktree"].map((flag) => [
    `an edit that ${flag} hides`,
    (it) => {
      it.git("update-index", flag, "src/money.js");
      it.write({ "src/money.js": defining("addTax") });
    },
  ]),
  ["a commit", (it) => onBranch(it, { "src/money.js": defining("addTax") })],
  [
    "a switch back from the branch that was indexed",
    async (it) => {
      onBranch(it, { "src/tax.js": defining("addTax"), "src/cli.js": "" });
      await it.store.refresh();
      it.git("checkout", "-q", "main");
    },
  ],
  [
    "work in another worktree",
    (it) => {
      const top = join(it.root, "second");
      it.git("worktree", "add", "-q", top);
      writeFileSync(join(top, "src/money.js"), defining("addTax"));
      return { top };
    },
  ],
])("after %s, the index answers as git does, without a search of the tree", async (_, change) => {
  const project = await createProject(FILES);
  await project.store.refresh();
  const { top = project.repo } = (await change(project)) ?? {};
  const answersOf = (tree) => ({
    holders: WORDS.map((word) => tree.search(WORDS).get(word).toSorted()),
    paths: tree.paths().toSorted(),
    named: tree.pathsWith("money").toSorted(),
  });
  const indexed = new IndexedWorkTree(top, true, {
    reader: new WordIndexReader(project.store.path),
    recipe: recipeOf({ redact: [] }),
  });
  expect(indexed.isIndexedWith(0)).toBe(true);
  const calls = await gitCallsOf(() => answersOf(indexed));
  expect(answersOf(indexed)).toEqual(answersOf(new ListedWorkTree(top, true)));
  expect(calls.filter((call) => call !== "grep" || !indexed.pathsWith("data.json")[0])).toEqual([]);
});

test("a function that every file calls is found where it is defined, before and after there is an index", async () => {
  const project = await createProject({ ...callers(250), "src/z.js": defining("roundCents") });
  expect(await anchorsOf(project, "`roundCents` is slow.")).toEqual(["src/z.js#roundCents"]);
  await project.store.refresh();
  const calls = await gitCallsOf(async () =>
    expect(await anchorsOf(project, "Never give `roundCents` yen.")).toEqual(["src/z.js#roundCents"]),
  );
  expect(calls).toEqual(["status", "ls-files"]);
  project.write({ "src/z.js": "", "lib/cents.js": defining("roundCents") });
  expect(await anchorsOf(project, "`roundCents` rounds up.")).toEqual(["lib/cents.js#roundCents"]);
});

test("a first build that runs out of time goes on from there, and a later one reads only new blobs", async () => {
  const project = await createProject(callers(2010));
  const engine = { storePaths: { root: project.store.path }, settings: { redact: [] } };
  const update = () => updateWordIndex(engine, new ListedWorkTree(project.repo, true), (text) => text, 0);
  expect([await update(), await update()]).toEqual([10, 0]);
  expect(await gitCallsOf(update)).toEqual([]);
  project.git("mv", "src", "lib");
  project.commit();
  expect(await gitCallsOf(update)).toEqual(["ls-tree"]);
});

test("no secret is stored, and a file whose name holds one is still searched", async () => {
  const [inText, inName] = [githubToken(1), githubToken(2)];
  const project = await createProject({
    "a.js": `const ${inText} = 1;\n`,
    [`${inName}/b.js`]: "read(SHOP_KEEP_FILES);\n",
  });
  await project.store.refresh();
  const tree = new IndexedWorkTree(project.repo, true, {
    reader: new WordIndexReader(project.store.path),
    recipe: recipeOf({ redact: [] }),
  });
  expect(tree.holding(["SHOP_KEEP_FILES"], 9).get("SHOP_KEEP_FILES")).toEqual([`${inName}/b.js`]);
  expect([inText, inName].flatMap((secret) => filesHolding(project.kedgeHome, secret))).toEqual([]);
});

test.each([
  ["garbage", () => "garbage".repeat(1000)],
  ["empty", () => ""],
  ["garbage after a page", (bytes) => bytes.fill(7, 4096)],
  ["wrong in a byte of its JSON", (bytes) => replaced(bytes, '"recipe":', '"recipe"!')],
  ["wrong in a byte of a key", (bytes) => replaced(bytes, '"leftOut"', '"leftOux"')],
])("an index that is %s is done without, and then rebuilt", async (_, damage) => {
  const project = await createProject({ "a.js": defining("addTax") });
  await project.store.refresh();
  writeFileSync(indexFile(project), damage(readFileSync(indexFile(project))));
  expect(await anchorsOf(project, "`addTax` is slow.")).toEqual(["a.js#addTax"]);
  await project.store.refresh();
  expect(await gitCallsOf(() => anchorsOf(project, "Never give `addTax` yen."))).toEqual(["status", "ls-files"]);
});

test.each([
  "Deploys go out on Tuesdays, with Maria on call.",
  "Reviews take two days and/or a weekend, e.g. in the USA.",
  "The customer's invoices are sent by post.",
])("a text that names no code starts no git: %s", async (body) => {
  const project = await createProject({ ...FILES, "package.json": '{ "dependencies": { "zod": "4" } }' });
  expect(await gitCallsOf(() => anchorsOf(project, body))).toEqual([]);
  expect(await anchorsOf(project, "We validate with Zod.")).toEqual(["package.json#Zod"]);
});
