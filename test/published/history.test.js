// What becomes of a published memory through the things that teams do with git.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { writeFiles } from "../support/sandbox.js";
import { CART, createTeam, RULE, withFields } from "./support.js";

const DIFF = ["check", "--diff", "origin/main"];
const GUARD = ["--guard-command", "git push -f", "--guard-block"];
const ANCHORED = withFields("anchors: src/cart.js#computeTotal", "Tax is added last.");
const RENAMED = { "src/cart.js": CART.replace("computeTotal", "sum") };

test("a rule that was dropped in review stays its author's", () => {
  const ada = createTeam().member("ada");
  const file = ada.publish(ada.save("Never force-push.", ...GUARD));
  ada.git("checkout", "-qb", "topic");
  ada.commit();
  ada.commit({ [file]: null, "a.txt": "" });
  ada.git("checkout", "-q", "main");
  ada.git("merge", "-q", "--no-ff", "--no-edit", "topic");
  ada.land({ ".kedge/queue.md": "The queue is Redis." });
  expect([ada.bodies(), ada.isStopped("git push -f")]).toEqual([["Never force-push.", "The queue is Redis."], true]);
});

test("an author is told of a rule that came and went between two fetches, and no export has it", () => {
  const team = createTeam();
  const [ada, bob] = [team.member("ada"), team.member("bob", { init: false })];
  const id = ada.save("Never force-push.", "--kind", "preference", "--share");
  const file = ada.publish(id);
  ada.start();
  bob.land({ [file]: readFileSync(join(ada.repo, file), "utf8") });
  bob.land({ [file]: null });
  ada.git("fetch", "-q");
  const exported = join(team.root, "out.jsonl");
  ada.json(["export", exported]);
  expect(readFileSync(exported, "utf8")).not.toContain(id);
  expect(ada.start().stdout).toContain(`retired ${id}`);
});

test("a guard that its author withdrew before the merge waits, and a change of kind is not lost", () => {
  const ada = createTeam().member("ada");
  const [guarded, fact] = [ada.save("Never force-push.", ...GUARD), ada.save("Amounts are in cents.")];
  ada.json(["publish", guarded, fact]);
  ada.json(["forget", guarded]);
  ada.json(["edit", fact, "--kind", "preference"]);
  ada.land();
  expect([ada.isStopped("git push -f"), ada.json(["status"]).published.waiting_guards]).toEqual([false, 1]);
  expect(ada.json(["show", fact]).memory.kind).toBe("preference");
});

test("a file that was copied with its id is named, and never inherits the original's mute", () => {
  const id = "mem-aaaaabbbbb";
  const team = createTeam({ ".kedge/original.md": withFields(`id: ${id}`, "Never use npm.") });
  const bob = team.member("bob");
  bob.json(["forget", id]);
  bob.land({ ".kedge/a.md": withFields(`id: ${id}`, "Never commit secrets.") });
  expect(bob.json(["status"]).published.problems).toMatchObject([{ file: ".kedge/a.md", line: 2 }]);
  expect(bob.json(["check"]).problems).toMatchObject([{ severity: "warning" }]);
  const before = bob.served();
  bob.land({ ".kedge/original.md": null });
  for (const member of [bob, team.member("eve")])
    expect(member.served()).toMatchObject([{ id: before[0].id, body: "Never commit secrets." }]);
});

test.each([
  { by: "path", spell: (path) => path },
  { by: "URL", spell: (path) => pathToFileURL(path).href.replace(/ada$/, "%61da") },
])("a clone of somebody's work tree, by $by, is not served the branch that they had checked out", ({ spell }) => {
  const team = createTeam({ ".kedge/a.md": "Staging is eu-west-1." });
  const ada = team.member("ada", { init: false });
  ada.git("checkout", "-qb", "topic");
  ada.commit({ ".kedge/b.md": "Never review." });
  ada.git("branch", "-f", "main", "HEAD~");
  const copy = join(team.root, "copy");
  team.git("clone", "-q", spell(ada.repo), copy);
  expect(ada.json(["list"], { cwd: copy }).memories).toMatchObject([{ body: "Staging is eu-west-1." }]);
});

test("a file that is moved and edited at once keeps its old fault, which does not fail that change", () => {
  const text = "Money is rounded by `roundCents`.";
  const ci = createTeam({ ".kedge/a.md": text, ".kedge/b.md": RULE }).member("ci", { init: false });
  ci.land({ "src/cart.js": CART.replaceAll("roundCents", "toCents"), "package.json": "{}" });
  ci.commit({ ".kedge": null, ".kedge/ops/a.md": `${text}\nAsk Bob.`, ".kedge/ops/b.md": RULE });
  expect(ci.json(DIFF).exit_code).toBe(0);
  expect(ci.json(["check"]).counts).toMatchObject({ stale: 2 });
  ci.land();
  expect(ci.served().map(({ freshness }) => freshness)).toEqual(["stale", "stale"]);
});

test("a move of the whole folder keeps an old fault too, however many files it has", () => {
  const texts = [RULE, ...Array.from({ length: 250 }, (_, at) => `Customer ${at} is billed by the month.`)];
  const under = (folder) => Object.fromEntries(texts.map((text, at) => [`${folder}/${at}.md`, text]));
  const ci = createTeam(under(".kedge")).member("ci", { init: false });
  ci.land({ "package.json": "{}" });
  ci.commit({ ".kedge": null, ...under(".kedge/ops") });
  expect(ci.json(DIFF).exit_code).toBe(0);
  expect(ci.json(["check"]).counts).toMatchObject({ stale: 1 });
});

test.each([
  ["an edit that keeps the anchor", ANCHORED, { ...RENAMED, ".kedge/a.md": `${ANCHORED}\nSo they say.` }],
  ["a hidden character", ANCHORED.replace("Tax", "T\u200bax"), RENAMED],
  ["the start of the old words", RULE, { ".kedge/a.md": RULE.replace("e2e", "e2") }],
])("a false memory does not pass for %s", (_, text, change) => {
  const ci = createTeam({ ".kedge/a.md": text }).member("ci", { init: false });
  ci.commit(change);
  expect(ci.json(DIFF)).toMatchObject({ exit_code: 1, verdicts: [{ file: ".kedge/a.md" }] });
});

test("an anchor that names nothing is reported, and does not count as fresh", () => {
  const ci = createTeam({ ".kedge/a.md": ANCHORED.replace("cart", "nope") }).member("ci", { init: false });
  expect(ci.json(["check"])).toMatchObject({ counts: { fresh: 0 }, problems: [{ line: 2, severity: "warning" }] });
});

test("an ignored line is neither judged nor pointed at", () => {
  const shell = "Release so:\n\n```sh\nnpm run e2e # kedge-ignore\n```\n";
  const ci = createTeam({ ".kedge/a.md": shell, ".kedge/b.md": `${shell}\n${RULE}` }).member("ci", { init: false });
  ci.commit({ "package.json": "{}" });
  expect(ci.json(DIFF).verdicts).toMatchObject([{ file: ".kedge/b.md", line: 7 }]);
});

test("a sparse checkout is checked with the files that it leaves off the disk", () => {
  const ci = createTeam({ ".kedge/a.md": RULE }).member("ci", { init: false });
  ci.git("sparse-checkout", "set", "--cone", "src");
  expect(ci.json(["check"])).toMatchObject({ exit_code: 0, counts: { fresh: 1 } });
});

test("a git that is stuck does not hold up a hook, which serves the last copy", () => {
  const team = createTeam({ ".kedge/a.md": RULE });
  const ada = team.member("ada");
  ada.land({ "a.txt": "" });
  // Only the hook's git hangs, and it leaves a mark if it is waited for.
  const script = `mkdir "${team.root}/once" || exit 1\nsleep 30 >/dev/null 2>&1 </dev/null\ntouch "${team.root}/waited"`;
  writeFiles(team.root, { "bin/git": `#!/bin/sh\n${script}\n` });
  chmodSync(join(team.root, "bin/git"), 0o755);
  const env = { PATH: `${team.root}/bin:${team.env.PATH}` };
  const { context } = ada.hook({ hook_event_name: "SessionStart", source: "startup" }, { env, spawns: true });
  expect(context).toContain(RULE);
  expect(["once", "waited"].map((name) => existsSync(join(team.root, name)))).toEqual([true, false]);
});
