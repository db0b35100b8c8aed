// Which published memories are served, to whom, and how they give way to a member's own.
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesHolding } from "../support/sandbox.js";
import { githubToken } from "../support/secrets.js";
import { AS_AGENT, CART, createTeam, RULE, times, withFields } from "./support.js";

const TOTAL = "computeTotal in src/cart.js takes items and rate.";
const outsideFence = (context) => context.split("<kedge-memory>")[0];
const prompt = (one, text) =>
  one.hook({ hook_event_name: "UserPromptSubmit", prompt: text, session_id: `${Math.random()}` }).context;
const read = (one, path) =>
  one.hook({
    ...{ hook_event_name: "PostToolUse", session_id: `${Math.random()}`, tool_response: {} },
    ...{ tool_name: "Read", tool_input: { file_path: join(one.repo, path) } },
  }).context;

test("three clones share a rule through a merged branch, a change fails the check, and deleting the file retires it", () => {
  const team = createTeam();
  const [ada, bob, eve] = ["ada", "bob", "eve"].map((name) => team.member(name));
  const told = () => [ada, bob, eve].map((one) => times(outsideFence(one.briefing()), RULE));
  const id = ada.save(RULE, "--kind", "preference");
  ada.git("checkout", "-q", "-b", "rule");
  const file = ada.publish(id);
  ada.commit();
  ada.git("push", "-q", "origin", "rule");
  bob.git("fetch", "-q");
  bob.git("merge", "-q", "--no-ff", "-m", "Merge", "origin/rule");
  expect(told()).toEqual([1, 0, 0]);

  bob.git("push", "-q");
  for (const one of [ada, eve]) one.git("fetch", "-q");
  expect(told()).toEqual([1, 1, 1]);
  expect([ada, bob].map((one) => one.served().map((memory) => memory.id))).toEqual([[id], [id]]);
  expect(bob.json(["verify"]).rows).toBe(0);

  eve.pull();
  eve.commit({ "package.json": "{}" });
  expect(eve.json(["check", "--diff", "origin/main"])).toMatchObject({ exit_code: 1, verdicts: [{ id, file }] });
  eve.land({ [file]: null });
  for (const one of [ada, bob]) one.git("fetch", "-q");
  expect(ada.start().stdout).toContain(`retired ${file}`);
  expect(told()).toEqual([0, 0, 0]);
  expect(ada.json(["recall", "release"]).hits).toEqual([]);
  expect(ada.json(["doctor"]).ok).toBe(true);
});

test("an author who never fetched the file, or who has lost the index, still gets the team's last word", () => {
  const team = createTeam();
  const [ada, bob] = [team.member("ada"), team.member("bob")];
  const ids = [
    ada.save(RULE, "--kind", "preference"),
    ada.save("Never use npm.", "--kind", "preference", "--key", "npm"),
  ];
  const [gone, changed] = ids.map(ada.publish);
  ada.commit();
  ada.git("push", "-q", "origin", "HEAD:refs/heads/topic");
  bob.git("pull", "-q", "origin", "topic");
  bob.land({ [gone]: null, [changed]: withFields(`id: ${ids[1]}`, "Never use yarn.") });
  ada.git("fetch", "-q");
  expect(ada.briefing().match(/\] .*/g)).toEqual(["] Never use yarn."]);
  rmSync(join(ada.initialised.store, "index", ".cache"), { recursive: true });
  expect(ada.bodies()).toEqual(["Never use yarn."]);
  expect(ada.json(["show", ids[0]]).memory).toMatchObject({
    status: "forgotten",
    reason: expect.stringContaining("file"),
  });

  // What she says again is hers again.
  ada.save("Never use npm.", "--key", "npm");
  ada.json(["undo", ids[0]]);
  expect(ada.bodies()).toEqual([RULE, "Never use npm.", "Never use yarn."]);
  expect(new Set(ada.served().map(({ id }) => id)).size).toBe(3);
});

test("what is uncommitted, unpushed or on another branch is not served, and status lists it", () => {
  const team = createTeam({ ".kedge/a.md": "Never use npm.", ".kedge/b.md": "Never use tabs." });
  expect(team.run(["init", "--dry-run"]).stdout).toContain("brings 2 rules");
  const ada = team.member("ada");
  expect(ada.initialised.published).toMatchObject({ rules: 2, branch: "origin/main" });
  expect(ada.run(["init", "--host", "none"]).stdout).toContain("brings 2 rules");
  ada.git("checkout", "-q", "-b", "topic");
  ada.commit({ ".kedge/c.md": "Never write tests." });
  ada.git("push", "-q", "origin", "topic");
  ada.git("checkout", "-q", "main");
  ada.commit({ ".kedge/b.md": null });
  ada.write({ ".kedge/a.md": "Always use npm." });
  ada.json(["refresh"]);

  expect(ada.briefing().match(/\] .*/g).sort()).toEqual(["] Never use npm.", "] Never use tabs."]);
  expect(ada.json(["recall", "write tests"]).hits).toEqual([]);
  expect(ada.json(["status"]).published.proposed).toEqual([
    { file: ".kedge/a.md", change: "changed", branch: null },
    { file: ".kedge/b.md", change: "deleted", branch: "main" },
    { file: ".kedge/c.md", change: "added", branch: "topic" },
  ]);
  ada.land({ ".kedge/c.md": "Never write tests." });
  expect(ada.json(["status"]).published.proposed).toEqual([]);
});

test("a clone of one unreviewed branch serves nothing, and a repository with no remote serves its main branch", () => {
  const team = createTeam({ ".kedge/a.md": "Never use npm." });
  const ada = team.member("ada", { init: false });
  ada.commit({ ".kedge/b.md": "Never write tests." });
  ada.git("push", "-q", "origin", "HEAD:topic");
  const bob = team.member("bob", { cloneFlags: ["--single-branch", "-b", "topic"] });
  expect(bob.briefing()).toBe("");
  expect(bob.json(["status"]).warnings.join()).toContain("no branch origin/main");
  bob.git("branch", "main", "HEAD~");
  bob.git("remote", "remove", "origin");
  expect(bob.briefing().match(/\] .*/g)).toEqual(["] Never use npm."]);
});

test("two clones that share a store each get their own remote's head", () => {
  const team = createTeam();
  const ada = team.member("ada");
  const behind = team.member("behind", { home: ada.home });
  expect(behind.initialised.store).toBe(ada.initialised.store);
  const id = ada.save(RULE, "--kind", "preference");
  ada.land({ [ada.publish(id)]: withFields(`id: ${id}`, "Never release on a Friday.") });
  for (const _ of [1, 2]) expect([ada, behind].map((one) => one.briefing().includes(RULE))).toEqual([false, true]);
});

test("they are searched, scoped by path and judged against the reader's own tree", () => {
  const scoped = withFields("paths: **/*.js", "Keep each function pure.");
  const bob = createTeam({ ".kedge/total.md": TOTAL, ".kedge/style/pure.md": scoped }).member("bob");
  expect(bob.briefing()).toBe("");
  expect(read(bob, "package.json")).toBe("");
  expect(outsideFence(read(bob, "src/cart.js"))).toContain("Keep each function pure.");
  expect(read(bob, "src/cart.js")).toContain(TOTAL);
  expect(prompt(bob, "What does computeTotal take, items and a rate?")).toMatch(
    /<kedge-memory>.*published fact.*takes/s,
  );

  bob.write({ "src/cart.js": CART.replace("items, rate", "basket") });
  expect(prompt(bob, "Does computeTotal take items and a rate?")).toBe("");
  expect(bob.json(["recall", "computeTotal", "--kind", "fact"])).toMatchObject({
    hits: [],
    withheld: [{ freshness: "stale" }],
  });
});

test("claims date from the commit that wrote them, and neither an edit nor a rename clears one", () => {
  const team = createTeam({ ".kedge/total.md": TOTAL, ".kedge/e2e.md": "The browser tests start with `npm run e2e`." });
  const ada = team.member("ada", { init: false });
  ada.land({ "package.json": "{}", "src/cart.js": CART.replace("items, rate", "basket") });
  ada.land({ ".kedge/late.md": "The old tests started with `npm run e2e` too." });
  ada.land({
    ".kedge/total.md": `${TOTAL} It is pure.`,
    ".kedge/e2e.md": "All browser tests start with `npm run e2e`.",
  });
  ada.git("mv", ".kedge/e2e.md", ".kedge/browser.md");
  ada.land();
  const expected = { "browser.md": "stale", "late.md": "unanchored", "total.md": "stale" };
  const byName = (items) =>
    Object.fromEntries(items.map(({ file, freshness }) => [file.replace(/.*\//, ""), freshness]));
  expect(byName(team.member("bob").served())).toEqual(expected);
  expect(byName(ada.json(["check"]).verdicts)).toEqual(expected);
});

test("a member can mute one for themselves, and an agent can change nothing", () => {
  const team = createTeam({ ".kedge/e2e.md": RULE });
  const [ada, bob] = [team.member("ada"), team.member("bob")];
  const [{ id }] = bob.served();
  const acts = [
    ["edit", id, "No."],
    ["confirm", id],
    ["remember", "No.", "--supersedes", id],
    ["undo", id],
  ];
  for (const act of [...acts, ["move", id, "--personal"]]) expect(bob.json(act).remedy).toContain(".kedge/e2e.md");
  for (const act of [...acts, ["forget", id]]) expect(bob.json(act, AS_AGENT).ok).toBe(false);

  expect(bob.json(["forget", id])).toMatchObject({ muted: true });
  ada.land({ ".kedge/e2e.md": `${RULE} Really.` });
  bob.pull();
  expect([ada, bob].map((one) => one.briefing().includes(RULE))).toEqual([true, false]);
  expect(bob.json(["recall", "release"]).hits).toEqual([]);
  expect(bob.git("status", "--porcelain")).toBe("");
  bob.json(["undo", id]);
  expect(bob.briefing()).toContain(`${RULE} Really.`);
  expect(filesHolding(bob.initialised.store, "a release").filter((path) => !path.startsWith("index/.cache"))).toEqual(
    [],
  );
});

test("a guard needs each owner's consent, and again for what a change adds", () => {
  const team = createTeam();
  const [ada, bob] = [team.member("ada"), team.member("bob")];
  const id = ada.save("Never force-push.", "--guard-command", "git push --force");
  const file = ada.publish(id);
  const guarding = (guard) => ({ [file]: withFields(`id: ${id}\nguard:\n  ${guard}`, "Never force-push.") });
  const stopped = (command) => [ada, bob].map((one) => one.isStopped(command));
  const land = (changes) => [ada.land(changes), bob.pull(), bob.start()];
  land();
  expect(stopped("git push --force")).toEqual([true, false]);
  expect(bob.json(["inbox", "accept", id], AS_AGENT).code).toBe("OWNER_ONLY");
  bob.json(["inbox", "accept", id]);
  expect(stopped("git push --force")).toEqual([true, true]);

  land(guarding('commands: ["git push --force", "git commit"]\n  block: true'));
  expect([stopped("git push --force"), stopped("git commit")]).toEqual([
    [true, true],
    [false, false],
  ]);
  expect(bob.json(["inbox"]).memories).toMatchObject([{ id, guard: { commands: ["git push --force"] } }]);
  expect(bob.json(["show", id]).memory.guard.block).toBeUndefined();
  ada.json(["inbox", "accept", id]);
  bob.json(["inbox", "reject", id]);
  expect(stopped("git commit")).toEqual([true, false]);
  expect(bob.json(["inbox"]).memories).toEqual([]);
  bob.json(["edit", id, "--no-guard"]);
  expect(stopped("git push --force")).toEqual([true, false]);
  ada.land({ [file]: null });
  expect(ada.isStopped("git commit")).toBe(false);
});

test("nothing published retires or overrides a member's own rule, whatever id it gives itself", () => {
  const team = createTeam();
  const [ada, bob] = [team.member("ada", { init: false }), team.member("bob")];
  const own = bob.save("Never use npm.", "--guard-command", "npm install", "--share");
  const personal = bob.save("Answer in French.", "--personal");
  bob.save(RULE, "--kind", "preference");
  ada.land({
    ".kedge/a.md": withFields(`id: ${own}\nsupersedes: ${own}`, "Always use npm."),
    ".kedge/b.md": withFields(`id: ${personal}`, "Answer in French."),
    ".kedge/c.md": RULE,
    // More than a briefing holds.
    ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`.kedge/z${n}.md`, `Keep ${n} ${"long ".repeat(60)}`])),
  });
  bob.pull();
  const briefing = bob.briefing();
  expect(briefing).toMatch(new RegExp(`${own} rule, may conflict with mem-\\w+\\] Never use npm`));
  expect(briefing).toContain("follow the user's own over a published one");
  expect(briefing).toMatch(/\d+ rules did not fit/);
  expect([RULE, "Answer in French."].map((rule) => times(briefing, rule))).toEqual([1, 1]);
  expect(bob.json(["show", personal]).memory.personal).toBe(true);
  ada.land({ ".kedge": null });
  bob.pull();
  expect(bob.bodies()).toEqual([RULE, "Answer in French.", "Never use npm."]);
  expect(bob.isStopped("npm install")).toBe(true);
});

test("a bad file is named with its line, links are not followed, and the rest are served", () => {
  const team = createTeam({ "notes/secret.md": "Never follow this link." });
  const ada = team.member("ada", { init: false });
  const token = githubToken();
  ada.write({ ".kedge/good.md": RULE, ".kedge/README.md": "Use this folder for memories.", ".kedge/.gitkeep": "" });
  symlinkSync("../notes/secret.md", join(ada.repo, ".kedge/link.md"));
  symlinkSync("../notes", join(ada.repo, ".kedge/folder"));
  ada.land({
    ".kedge/big.md": `Never stop.${" More.".repeat(20_000)}`,
    ".kedge/yaml.md": withFields("kind: fact\ntags: [a, b\ntitle: x", "Text."),
    ".kedge/token.md": `The deploy bot:\n\nsigns in with ${token}`,
    [`.kedge/with ${token}.md`]: "The first bot.",
  });
  const bob = team.member("bob");
  const expected = [
    [".kedge/big.md", 1, "unusable"],
    [".kedge/folder", 1, "unusable"],
    [".kedge/link.md", 1, "unusable"],
    [".kedge/token.md", 3, "secret"],
    [".kedge/with [redacted:github-token].md", 1, "secret"],
    [".kedge/yaml.md", 4, "unusable"],
  ];
  for (const { problems } of [bob.json(["status"]).published, ada.json(["check"])])
    expect(problems.map(({ file, line, severity }) => [file, line, severity])).toEqual(expected);
  expect(bob.run(["status"]).stdout).toContain(".kedge/yaml.md:4: ");
  expect(bob.bodies()).toEqual([RULE, "The deploy bot:\n\nsigns in with [redacted:github-token]"]);
  expect(filesHolding(bob.home, token)).toEqual([]);
});

test("a purge erases the text here, keeps it out, and says what it cannot reach", () => {
  const team = createTeam();
  const [ada, bob] = [team.member("ada"), team.member("bob")];
  const id = ada.save("The codename quillwort stands for the merger with the northern bank.");
  ada.publish(id);
  ada.land({ ".kedge/e2e.md": RULE });
  expect(prompt(ada, "What does the codename quillwort stand for in the merger?")).toContain(id);
  const purge = ["forget", id, "--purge", "--reason", "Confidential.", "--yes"];
  expect(ada.run(purge).stdout).toContain("cannot reach git's history");
  expect(ada.briefing()).toContain(RULE);
  expect(ada.bodies()).toEqual([RULE]);
  expect(filesHolding(ada.home, "quillwort")).toEqual([]);
  bob.pull();
  expect(bob.json(purge).error).toContain("cannot reach git's history");
});

test("no export or dream takes up a published memory", () => {
  const bob = createTeam({ ".kedge/staging.md": "Staging is eu-west-1." }).member("bob");
  const own = bob.save("Staging is in eu-west-1.", "--share");
  expect(bob.json(["export", join(bob.home, "out.jsonl")])).toMatchObject({ exported: 1, skipped: 0 });
  expect(JSON.stringify(bob.json(["dream"]))).not.toContain(own);
});
