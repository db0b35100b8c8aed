// What is cached must give the same answer as a first look would.
import { readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { anchoredDocs, anchoredOf } from "../../src/code/anchor-index.ts";
import { QuickJudge } from "../../src/code/fresh/quick-judge.ts";
import { VerdictCache } from "../../src/code/fresh/verdict-cache.ts";
import { WorkTree } from "../../src/code/tree/work-tree.ts";
import { openEngine } from "../../src/recall/open-engine.ts";
import { storePathsOf } from "../../src/store/home/index.ts";
import { filesHolding } from "../support/sandbox.js";
import { createProject, FACT, numbered, OTHER, PARSER } from "./support.js";

const READS = "export const url = process.env.BILLING_API_URL;\n";
const REWRITTEN = "export function parseAll(text) { return new Reader(text).all(); }\n";
const verdictsFile = ({ store }) => join(store.path, "index/.cache/verdicts.sqlite");

/** What a hook makes of the store's one memory. */
async function inHook(project) {
  const engine = openEngine(storePathsOf(project.kedgeHome, project.store.path), {});
  const memory = await engine.read(() => anchoredOf(engine.catalog.db, [...anchoredDocs(engine.catalog.db)][0]));
  const cache = new VerdictCache(project.store.path);
  const { freshness } = new QuickJudge(new WorkTree(project.repo), cache, (text) => text).judge(memory);
  cache.close();
  await engine.close();
  return freshness;
}

async function withVariableMoved(files) {
  const project = await createProject({ "src/a.js": READS });
  await project.save("Set BILLING_API_URL before starting the billing service.");
  project.write({ "src/a.js": OTHER, ...files });
  project.commit();
  await project.store.refresh();
  return project;
}

const add = (project) => project.write({ "src/b.js": READS });
const remove = (project) => project.remove("src/b.js");

test.each([
  ["back", {}, add, remove, "stale"],
  ["gone", { "src/b.js": READS }, remove, add, "fresh"],
])("a refresh corrects a verdict from a moment when the code was %s", async (_, files, change, undo, freshness) => {
  const project = await withVariableMoved(files);
  change(project);
  await project.store.check();
  expect(await inHook(project)).not.toBe(freshness);
  undo(project);
  await project.store.refresh();
  expect(await inHook(project)).toBe(freshness);
});

test("a refresh in another worktree leaves this one's verdicts alone", async () => {
  const project = await withVariableMoved({ "src/b.js": READS });
  const cwd = join(project.root, "second");
  project.git("worktree", "add", "-q", cwd);
  await (await project.open({ cwd })).refresh();
  expect(await inHook(project)).toBe("fresh");
});

test.each([
  [
    "a sparse checkout is widened",
    (it) => {
      it.write({ "src/a.ts": OTHER, "lib/b.ts": PARSER.replace("parse", "parseAll") });
      it.commit();
      it.git("sparse-checkout", "set", "src");
    },
    (it) => it.git("sparse-checkout", "disable"),
  ],
  [
    "a rival place is removed",
    (it) => it.write({ "src/a.ts": OTHER, "lib/b.ts": REWRITTEN, "lib/draft.ts": REWRITTEN }),
    (it) => it.remove("lib/draft.ts"),
  ],
])("a symbol that was not found is found once %s", async (_, lose, mend) => {
  const project = await createProject({ "src/a.ts": PARSER.replace("parse", "parseAll") + OTHER });
  const id = await project.save("`parseAll` in src/a.ts takes `text`.");
  lose(project);
  expect((await project.verdict(id)).freshness).toBe("stale");
  mend(project);
  expect(await project.verdict(id)).toMatchObject({ freshness: "drifted", moved_to: "lib/b.ts" });
});

test.each([
  [
    "its new file comes back",
    (it) => renameSync(join(it.repo, "src/b.ts"), join(it.root, "b.ts")),
    (it) => renameSync(join(it.root, "b.ts"), join(it.repo, "src/b.ts")),
  ],
  [
    "the branch that renamed it is checked out",
    (it) => {
      it.git("checkout", "-qb", "other", "HEAD~2");
      it.remove("src/a.ts");
      it.commit();
    },
    (it) => it.git("checkout", "-q", "main"),
  ],
  [
    "a shallow history is deepened",
    (it) => writeFileSync(join(it.repo, ".git/shallow"), `${it.git("rev-parse", "HEAD").trim()}\n`),
    (it) => it.remove(".git/shallow"),
  ],
])("a file that was renamed and rewritten is found once %s", async (_, lose, mend) => {
  const project = await createProject({ "src/a.ts": PARSER, "c.ts": OTHER });
  const id = await project.save("The reader is in `src/a.ts`.");
  project.git("mv", "src/a.ts", "src/b.ts");
  project.commit();
  project.write({ "src/b.ts": REWRITTEN });
  project.commit();
  lose(project);
  expect((await project.verdict(id)).freshness).toBe("stale");
  mend(project);
  expect(await project.verdict(id)).toMatchObject({ freshness: "drifted", moved_to: "src/b.ts" });
});

test.each([
  [
    "a link whose target is gone",
    (it) => {
      it.remove("src/a.ts");
      symlinkSync("gone.ts", join(it.repo, "src/a.ts"));
      it.commit();
    },
  ],
  [
    "a deleted file that git assumes to be unchanged",
    (it) => {
      it.git("update-index", "--assume-unchanged", "src/a.ts");
      it.remove("src/a.ts");
    },
  ],
])("%s is stale, not outside a sparse checkout", async (_, change) => {
  const project = await createProject();
  const id = await project.save(FACT);
  await project.store.refresh();
  change(project);
  expect((await project.verdict(id)).freshness).toBe("stale");
});

test("a large submodule is searched, and its files are not stored with each search", async () => {
  const project = await createProject({ "src/a.ts": PARSER, ".gitmodules": '[submodule "lib"]\npath = lib\n' });
  const files = Array.from({ length: 2001 }, (_, n) => [`f${n}.ts`, `export const itemOf${n} = 1;\n`]);
  project.makeRepo(join(project.repo, "lib"), Object.fromEntries(files));
  project.commit();
  const id = await project.save("Keep it pure.", "src/a.ts#parse");
  project.remove("src/a.ts");
  await project.store.refresh();
  expect((await project.store.remember({ body: "`itemOf77` is slow." })).anchors).toEqual(["lib/f77.ts#itemOf77"]);
  const { size } = statSync(verdictsFile(project));
  for (const count of [1, 2]) {
    project.write({ "b.ts": numbered(count) });
    expect((await project.verdict(id)).freshness).toBe("stale");
  }
  expect(statSync(verdictsFile(project)).size).toBe(size);
  project.write({ "lib/new.ts": PARSER });
  project.git("-C", "lib", "add", "-A");
  project.git("-C", "lib", "commit", "-qm", "Move");
  expect((await project.verdict(id)).freshness).toBe("fresh");
});

test.each([
  ["an untracked file", "", OTHER],
  ["an untracked file in a folder", "docs/", OTHER],
  ["the file that code has moved to", "", PARSER],
  ["a committed file", "docs/", OTHER, true],
])("purged text is not cached as the name of %s", async (_, folder, content, isCommitted) => {
  const text = "Acquisition of Northwind Traders closes on 14 March";
  const project = await createProject({ "src/a.ts": PARSER });
  await project.save(FACT);
  await project.store.purge(await project.save(text), { reason: "Private" });
  project.remove("src/a.ts");
  project.write({ [`${folder}${text}.ts`]: content });
  if (isCommitted) project.commit();
  await project.store.refresh();
  expect(filesHolding(project.kedgeHome, "Northwind")).toEqual([]);
});

test("cached verdicts whose JSON is damaged are made again", async () => {
  const project = await withVariableMoved({ "src/b.js": READS });
  const file = verdictsFile(project);
  writeFileSync(file, readFileSync(file, "latin1").replaceAll('":', '"!'), "latin1");
  await project.store.refresh();
  expect(await inHook(project)).toBe("fresh");
});
