import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/model/limits.ts";
import { takeFileLock } from "../../src/platform/file-lock.ts";
import { Database } from "../../src/platform/sqlite/database.ts";
import { openIn } from "../api/support.js";
import { gitCallsOf } from "../support/git-calls.js";
import { filesHolding, inState } from "../support/sandbox.js";
import { githubToken, privateKey, privateKeyLines } from "../support/secrets.js";
import { commitHits, history, RETRY } from "./support.js";

const why = (subject) => `${subject} because the bank asks for it`;
const indexFile = (box) => join(box.store, "index/.cache/commits.sqlite");
const subjectsOf = (commits) => commits.map(({ subject }) => subject.replace(/ because.*/, ""));
const lines = (name) => Array.from({ length: 20 }, (_, n) => `// ${name} ${n}\n`).join("");

/** The index as steps have left it, after checking that a build from nothing gives the same. */
async function sameWhenRebuilt({ box, update, all, read }) {
  const contents = () => ({
    commits: all().map(({ doc: _, labels, ...commit }) => ({ ...commit, labels: labels.split(" ").sort() })),
    terms: read(({ db }) => db.all("SELECT * FROM terms")),
  });
  await update();
  const stepwise = contents();
  rmSync(indexFile(box));
  await update();
  expect(contents()).toEqual(stepwise);
  return stepwise.commits;
}

test.each([
  ["a.js", "export const MAX_ATTEMPTS = 3;\n", ["MAX_ATTEMPTS"]],
  ["a.js", "function first() {}\nclass Cart {\n  total(a) {\n    const local = a + 3;\n  }\n}\n", ["total"]],
  ["a.py", "class Cart:\n    def first(self): pass\n    def total(self):\n        return f(3)\n", ["total"]],
  ["a.py", "def before():\n    pass\n\nlimits = [3]\n", ["limits"]],
  ["a.go", "func (c *Cart) Total() int {\n\tif x {\n\t\treturn 3\n\t}\n}\n", ["Total"]],
  ["A.java", "class A {\n  private static final int RETRIES = 3;\n}\n", ["RETRIES"]],
  ["a b.yml", "http:\n  max_retries: 3\n", ["max_retries"]],
  ["a.md", "NOTE: 3\n", []],
])("a change to %s in %j is to %j", async (path, text, symbols) => {
  const { commit, update, all } = await history({ [path]: text });
  commit(why("Raise it"), { [path]: text.replace("3", "7") });
  await update();
  expect(all()).toMatchObject([{ symbols, files: [{ path, exists: true }], changed: 1 }]);
});

test.each([
  ["a.rs", "const WAIT: u64 = 5 * 60; // seconds", "const WAIT: u64 = 90;", "WAIT has since been changed to 90"],
  ["é b.yml", "http:\n  retries: 7", "http:\n  retries: 3 # fewer", "retries has since been changed to 3"],
  ["lock.yml", "driver: 1.2.3", "driver: 1.2.4", null],
  ["a.yml", [..."abcdef"].map((one) => `size_${one}: 1`).join("\n"), "size_a: 2", null],
  ["a.py", "STRICT = True", "STRICT = False", "STRICT has since been changed to False"],
  ["a.js", "const LIMIT = 5000;", "export const LIMIT = 5_000;", null],
  ["a.js", "const LIMIT = 7;", "const LIMIT = 7;\nif LIMIT == 3", null],
  ["a.yml", "a:\n  retries: 7", "b:\n  retries: 3\na:\n  retries: 7", null],
  ["a.py", "def f():\n    count = 0", "def f():\n    count = 1", null],
])("in %s, from %j to %j is noted as %j", async (path, before, after, outgrown) => {
  const { commit, update, all } = await history();
  commit(why("Set it"), { [path]: `${before}\n` });
  commit("Change it", { [path]: `${after}\n` });
  await update();
  expect(all()).toMatchObject([{ outgrown }]);
});

test("commits follow a file through renames, side branches and a name that is used again", async () => {
  const repo = await history({ "a.js": lines("a"), "old.js": lines("old") });
  const { box, commit, update, read } = repo;
  commit(why("First"), { "a.js": `${lines("a")}1\n`, "old.js": "" });
  box.git("branch", "side");
  await update();
  box.git("mv", "a.js", "b.js");
  box.git("rm", "-q", "old.js");
  commit("Move");
  await update();
  box.git("checkout", "-q", "side");
  commit(why("Side"), { "a.js": `0\n${lines("a")}1\n` });
  box.git("checkout", "-q", "main");
  box.git("merge", "-q", "side", "-m", why("Join"));
  await update();
  box.git("mv", "b.js", "cart.js");
  commit("Move again");
  commit(why("New"), { "b.js": lines("new") });
  const commits = await sameWhenRebuilt(repo);
  const changing = (path) => subjectsOf(read((index) => index.changing(path, 5)).commits);
  expect(["cart.js", "b.js", "a.js"].map(changing)).toEqual([["Side", "First"], ["New"], []]);
  expect(read((index) => index.changing("cart.js", 1))).toMatchObject({ total: 2, commits: [{ changed: 1 }] });
  expect(commits.at(-1)).toMatchObject({
    labels: ["cart", "old"],
    files: [
      { path: "cart.js", exists: true },
      { path: "old.js", exists: false },
    ],
  });
});

test("a revert marks its commit, by hash, subject or merge, until it is reverted itself", async () => {
  const repo = await history();
  const { box, commit, update, all } = repo;
  const revert = (...args) => box.git("revert", "--no-edit", ...args) && box.git("rev-parse", "HEAD");
  const once = revert(commit(why("Cache"), { "cache.js": "1" }));
  await update();
  expect(all()).toMatchObject([{ reverted_by: once }]);
  revert(once);
  commit(`${why("Queue")} (#4)`, { "queue.js": "1" });
  const squashed = commit(`Revert "${why("Queue")}" (#5)\n\nIt lost orders, since nothing drained it.`);
  box.git("checkout", "-qb", "pool");
  commit(why("Pool"), { "pool.js": "1" });
  box.git("checkout", "-q", "main");
  box.git("merge", "-q", "--no-ff", "pool");
  await update();
  const unmerged = revert("-m", "1", "HEAD");
  const commits = await sameWhenRebuilt(repo);
  expect(subjectsOf(commits)).toEqual(["Pool", 'Revert "Queue', "Queue", "Cache"]);
  expect(commits.map(({ reverted_by }) => reverted_by)).toEqual([unmerged, null, squashed, null]);
});

test.each([
  ["its subject", () => `revert: feat: ${why("shard")} (#42)`, true],
  ["its pull request", () => "revert(db): stop sharding (#42)\n\nReverts acme/x#41", true],
  ["its hash", (hash) => `revert: stop sharding\n\nReverts ${hash.slice(0, 7)} because it lost rows.`, true],
  ["another pull request", () => "revert: stop caching\n\nReverts acme/x#4", false],
])("a conventional revert that names %s", async (_, messageOf, isMarked) => {
  const { commit, update, all } = await history();
  const reverter = commit(messageOf(commit(`feat: ${why("shard")} (#41)`)));
  await update();
  expect(all().at(-1).reverted_by).toBe(isMarked ? reverter : null);
});

test("a build starts with the newest, stops at its deadline, and goes on after newer commits", async () => {
  const repo = await history({ "a.js": lines("a") });
  const { box, store, commit, commitMany, update, all } = repo;
  commitMany(230, (n) => [why(`Step ${n}`), "M 644 inline a.js", "data <<END", `${lines("a")}${n}`, "END"]);
  expect(await update(0)).toBe(31);
  expect(subjectsOf([all()[0], all().at(-1)])).toEqual(["Step 229", "Step 30"]);
  expect((await store.status()).commits).toEqual({ indexed: 200, read: 200, unread: 31 });
  expect(box.run(["status"]).stdout).toContain("200 messages indexed, from 200 commits; 31 older commits not read yet");
  const unlock = await takeFileLock(inState(box, "commits.lock"), 0);
  expect(box.run(["recall", "step"]).stdout).toContain("31 older commits are not indexed yet.");
  unlock();
  box.git("mv", "a.js", "b.js");
  commit("Move");
  expect(await update(0)).toBe(0);
  expect((await sameWhenRebuilt(repo)).map(({ files }) => files[0].path)).toEqual(Array(230).fill("b.js"));
  const bytes = readFileSync(indexFile(box));
  expect(await gitCallsOf(update)).toEqual([]);
  expect(readFileSync(indexFile(box)).equals(bytes)).toBe(true);
});

test("only the newest commits are kept, and patches are read for fewer", async () => {
  const usual = { ...LIMITS };
  onTestFinished(() => Object.assign(LIMITS, usual));
  Object.assign(LIMITS, { historyCommits: 3, historyPatches: 1 });
  const { commit, update, all } = await history();
  const step = (n) => commit(why(`Step ${n}`), { "src/retry.js": RETRY.replace("3", `1${n}`) });
  for (const n of [1, 2, 3, 4]) step(n);
  await update();
  expect(all().map(({ symbols }) => symbols)).toEqual([["MAX_ATTEMPTS"], [], []]);
  step(5);
  await update();
  expect(subjectsOf(all())).toEqual(["Step 5", "Step 4", "Step 3"]);
});

test.each([
  ["a reset", ({ box }) => box.git("reset", "-q", "--hard", "HEAD^"), ["One"]],
  ["an amend", ({ commit }) => commit(why("Other"), {}, "--amend"), ["Other", "One"]],
  ["work on another branch", ({ box, commit }) => [box.git("checkout", "-qb", "x"), commit(why("X"))], ["Two", "One"]],
  [
    "a new branch setting",
    ({ box }) => [box.git("branch", "x", "HEAD^"), box.run(["config", "integration_branch", "x"])],
    ["One"],
  ],
  ["a setting that names no branch", ({ box }) => box.run(["config", "integration_branch", "none"]), []],
  ["garbage in the file", ({ box }) => writeFileSync(indexFile(box), "garbage".repeat(999)), ["Two", "One"]],
  [
    "garbage after a page",
    ({ box }) => writeFileSync(indexFile(box), readFileSync(indexFile(box)).fill(7, 4096)),
    ["Two", "One"],
  ],
  ["an emptied file", ({ box }) => writeFileSync(indexFile(box), ""), ["Two", "One"]],
])("recall is right after %s", async (_, change, subjects) => {
  const repo = await history();
  for (const name of ["One", "Two"]) repo.commit(why(name));
  await repo.store.refresh();
  change(repo);
  const hits = await commitHits(repo.store, "bank");
  expect(hits.map(({ title }) => title).sort()).toEqual(subjects.map(why).sort());
});

test("a reader gets nothing from an index that is missing, locked or of another version", async () => {
  const { box, commit, update, all } = await history();
  commit(why("One"));
  expect([all(), existsSync(indexFile(box))]).toEqual([undefined, false]);
  await update();
  const db = Database.open(indexFile(box), 0);
  db.exec("BEGIN EXCLUSIVE");
  expect(all()).toBeUndefined();
  db.exec("UPDATE build SET recipe = 'later'; PRAGMA user_version = 99; COMMIT");
  db.close();
  expect(all()).toBeUndefined();
  await update();
  expect(all()).toHaveLength(1);
});

test("shallow and partial clones give what they have, and more once they are deepened", async () => {
  const { box, commit } = await history({ "a.js": lines("a"), "b.js": "" });
  commit(why("One"), { "a.js": `${lines("a")}1` });
  box.git("mv", "a.js", "c.js");
  commit(why("Two"), { "c.js": `${lines("a")}2` });
  box.git("config", "uploadpack.allowFilter", "true");
  const clone = async (name, option) => {
    const repo = join(box.root, name);
    box.gitIn(box.root, "clone", "-q", option, `file://${box.repo}`, repo);
    box.run(["init", "--host", "none"], { cwd: repo });
    const store = await openIn({ ...box, repo });
    return {
      repo,
      path: store.path,
      titles: async (more) => (await commitHits(store, "bank", more)).map(({ title }) => title).sort(),
    };
  };
  const shallow = await clone("shallow", "--depth=1");
  expect([await shallow.titles(), await shallow.titles({ file: "b.js" })]).toEqual([[why("Two")], []]);
  box.gitIn(shallow.repo, "fetch", "-q", "--unshallow");
  expect(await shallow.titles({ file: "c.js" })).toEqual([why("One"), why("Two")]);
  // Clones of one remote share a store.
  rmSync(indexFile({ store: shallow.path }));
  const partial = await clone("partial", "--filter=blob:none");
  expect(await partial.titles()).toEqual([why("One"), why("Two")]);
  expect(await partial.titles({ file: "c.js" })).toEqual([why("Two")]);
});

test("a folder without git has no commits, and no complaint", async () => {
  const { box } = await history();
  rmSync(join(box.repo, ".git"), { recursive: true });
  box.run(["init", "--host", "none"]);
  const store = await openIn(box);
  expect(await commitHits(store, "bank")).toEqual([]);
  expect((await store.refresh()).notes.join()).not.toContain("commit");
  expect((await store.status()).commits).toBeNull();
});

test.each([
  ["The gateway of the bank turns us away unless it gets Authorization: Bearer\n", "q8Zr2LmX0vTb7Kp4Wn9Yc3Hd"],
  ["The nightly export signs in as the reporting user, whose password\nis ", "Tr0ub4dor-x91"],
  ["Its password\nis ", "Tr0ub4dor-x91"],
])("a secret is not stored after %j", async (before, secret) => {
  const { box, commit, update, all } = await history();
  commit(`${why("Sign in")}\n\n${before}${secret} for now.`);
  await update();
  expect([all()[0].message.includes("[redacted:"), filesHolding(box.kedgeHome, secret)]).toEqual([true, []]);
});

test("secrets are never stored, and a later pattern, denylist rule or purge reaches the index", async () => {
  const { box, store, commit } = await history();
  const sentence = "The heron account is settled through the Lisbon office every quarter.";
  commit(`${why("Rotate")}\n\nIt was ${githubToken()}.\n\n${privateKey()}`);
  commit(why("Close ACME-73918452"), { "ACME-73918452.js": "const ACME_73918452 = 1;" });
  commit(why("Rename Bluebird"));
  commit(`${why("Settle")}\n\n${sentence.replace("office ", "office\n")}`);
  await store.refresh();
  const holding = (...texts) => texts.filter((text) => filesHolding(box.kedgeHome, text).length > 0);
  const later = ["73918452", "Bluebird", "Lisbon", "lisbon"];
  expect(holding(githubToken(), privateKeyLines()[1], ...later)).toEqual(later);
  box.run(["config", "redact", '[{"name":"ticket","pattern":"ACME.[0-9]+"}]']);
  await store.refresh();
  box.run(["config", "denylist", '[{"id":"codename","pattern":"Blue[b]ird"}]']);
  await store.refresh();
  expect(holding(...later)).toEqual(["Lisbon", "lisbon"]);
  await store.purge((await store.remember({ body: sentence })).id, { reason: "Private" });
  expect(holding(...later)).toEqual([]);
  await store.refresh();
  expect(holding(...later)).toEqual([]);
  expect(await commitHits(store, "bank")).toHaveLength(3);
});
