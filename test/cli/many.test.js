import { existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importMemories } from "../hooks/support.js";
import { AS_AGENT, createTeam, withFields } from "../published/support.js";
import { createSandbox, readFiles } from "../support/sandbox.js";

const bodies = (box, ...flags) =>
  box
    .json(["list", ...flags])
    .memories.map(({ body }) => body)
    .sort();
const save = (box, ...args) => box.json(["remember", ...args]).id;

test("list and recall filter by date, tag and author before the limit", () => {
  const box = createSandbox();
  const noise = Array.from({ length: 120 }, (_, n) => ({ body: `Deploy deploy ${n} of shard${n}.` }));
  const old = { body: "The deploy was slow that winter.", created_at: "2020-01-31T23:30:00Z", tags: ["ops"] };
  importMemories(box, [old, ...noise]);
  box.json(["remember", "A deploy needs a ticket."], AS_AGENT);
  save(box, "I watch each deploy.", "--personal", "--kind", "fact", "--tag", "ops");
  for (const [flags, found] of [
    [["--until", "2020-01-31"], ["slow"]],
    [["--since", "2020-01-31", "--until", "7d"], ["slow"]],
    [["--tag", "ops", "--since", "1h"], ["watch"]],
    [["--author", "owner"], ["watch"]],
    [["--author", "Claude"], ["ticket"]],
    [["--author", "clau"], []],
  ]) {
    const expected = found.map((word) => expect.stringContaining(word));
    expect(bodies(box, ...flags, "--limit", "2")).toEqual(expected);
    expect(box.json(["recall", "deploy", ...flags, "--limit", "2"]).hits.map(({ snippet }) => snippet)).toEqual(
      expected,
    );
  }
  const inTokyo = box.run(["list", "--since", "2020-02-01", "--until", "2020-02-01"], { env: { TZ: "Asia/Tokyo" } });
  expect(inTokyo.stdout).toMatch(/^mem-\w+ +2020-02-01 .*winter\.\n$/);
  for (const flags of [
    ["--since", "2026-02-30"],
    ["--until", "7"],
    ["--since", "1d", "--until", "2d"],
    ["--author", "?"],
  ])
    expect(box.json(["list", ...flags]).code).toBe("INVALID_INPUT");
});

test("a published memory and a commit are found by their git author, and a published rule comes before a commit", () => {
  const ann = createTeam().member("ann");
  const commit = (author, date, message, files) => {
    ann.write(files);
    ann.git("add", "-A");
    ann.git("commit", "-q", "--author", author, "--date", date, "-m", message);
  };
  const why = "The lint step ran twice on every push, because both workflows called it, which doubled the wait.";
  commit("Zoë Lee <zoe@example.com>", "2021-03-04T12:00", `Run lint once\n\n${why}`, { "src/lint.js": "1;\n" });
  commit("Bo <bo@example.com>", "2022-03-04T12:00", "Add", { ".kedge/lint.md": "Always lint before you push.\n" });
  ann.git("push", "-q");
  const found = (...flags) => ann.json(["recall", "lint", ...flags]).hits.map(({ kind }) => kind);
  expect(found().slice(0, 2)).toEqual(["preference", "commit"]);
  expect(found("--author", "ZOË")).toEqual(["commit"]);
  expect(found("--author", "bo@example.com")).toEqual(["preference"]);
  expect(found("--until", "2021-03-04")).toEqual(["commit"]);
  expect(found("--until", "2021-03-03")).toEqual([]);
  expect(found("--tag", "ci")).toEqual([]);
});

test("nothing changes on a dry run, a bad id, an empty filter, or what an agent may not do", () => {
  const box = createSandbox();
  const [fact, rule] = [save(box, "Alpha.", "--tag", "x"), save(box, "Use tabs.", "--personal", "--tag", "x")];
  const ownRule = save(box, "Use pnpm.", "--kind", "preference");
  const ledgers = () => Object.entries(readFiles(box.kedgeHome)).filter(([path]) => path.endsWith(".binlog"));
  const before = ledgers();
  expect(before).toHaveLength(2);
  expect(box.run(["forget", "--tag", "x", "--dry-run"]).stdout).toMatch(/Would forget 2 memories:\n.*tabs.*\n.*Alpha/);
  for (const [args, code, options] of [
    [["forget", rule, "mem-aaaaaaaaaa", fact], "NOT_FOUND"],
    [["forget"], "INVALID_INPUT"],
    [["forget", ""], "INVALID_INPUT"],
    [["forget", "--tag", ""], "INVALID_INPUT"],
    [["confirm", "--since", ""], "INVALID_INPUT"],
    [["publish", "--author", " "], "INVALID_INPUT"],
    [["forget", "--tag", "y", "--tag", "x"], "INVALID_INPUT"],
    [["forget", fact, "--tag", "x"], "INVALID_INPUT"],
    [["forget", "--tag", "x", "--purge", "--reason", "Old.", "--yes"], "INVALID_INPUT"],
    [["forget", fact, ownRule], "OWNER_ONLY", AS_AGENT],
    [["forget", "--author", "owner"], "OWNER_ONLY", AS_AGENT],
    [["forget", "--tag", "x", "--quote", "Forget the tabs rule."], "INVALID_INPUT", AS_AGENT],
  ])
    expect([args, box.json(args, options).code]).toEqual([args, code]);
  expect(ledgers()).toEqual(before);
});

test("one command takes back a forget of the project's, personal and published memories, and a restore", () => {
  const ann = createTeam({ ".kedge/c.md": withFields("kind: fact\ntags: [x]", "Gamma.") }).member("ann");
  const alpha = ann.save("Alpha.", "--tag", "x");
  ann.save("Beta.", "--tag", "x", "--personal");
  ann.json(["move", ann.save("Delta."), "--personal"]);
  const all = ann.bodies();
  const [, batch] = /`kedge undo (\S+)` takes this back/.exec(ann.run(["forget", "--tag", "x"]).stdout);
  expect(ann.bodies()).toEqual(["Delta."]);
  expect(ann.json(["undo", batch], AS_AGENT).code).toBe("OWNER_ONLY");
  ann.json(["undo", batch]);
  expect(ann.bodies()).toEqual(all);
  expect(ann.json(["undo", batch]).results.map(({ reverted }) => reverted)).toEqual([false, false, false]);

  ann.json(["forget", "--tag", "x"]);
  const restored = ann.json(["undo", "--forgotten"]);
  expect(restored.results).toHaveLength(3);
  expect(ann.bodies()).toEqual(all);
  ann.json(["edit", alpha, "Alpha, revised."]);
  ann.json(["undo", restored.batch]);
  expect(ann.bodies()).toEqual(["Alpha, revised.", "Delta."]);
});

test("stale memories are confirmed together, and several damaged files restored", () => {
  const box = createSandbox({ files: { "src/a.js": "", "src/b.js": "" } });
  const ids = ["a", "b"].map((name) => save(box, `Part ${name} lives in src/${name}.js.`));
  save(box, "Prices are in cents.");
  rmSync(join(box.repo, "src"), { recursive: true });
  const { batch, results } = box.json(["confirm", "--stale"]);
  expect(results.map(({ id }) => id).sort()).toEqual(ids.toSorted());
  expect(bodies(box, "--stale")).toEqual([]);
  box.json(["undo", batch]);
  expect(bodies(box, "--stale")).toHaveLength(2);

  const [edited, deleted] = ids.map((id) => box.json(["show", id]).memory.file);
  writeFileSync(edited, "junk");
  rmSync(deleted);
  expect(box.json(["undo", ...ids]).results.map(({ undone }) => undone)).toEqual(["outside edit", "outside edit"]);
  expect(bodies(box)).toHaveLength(3);
});

test("publishing by filter leaves out what cannot be published, warns of a false line, and can be taken back", () => {
  const ann = createTeam().member("ann");
  ann.save("1. **Format** the code first.", "--tag", "x");
  ann.save("Run `npm run lint` before a release.", "--tag", "x");
  const personal = ann.save("Use tabs.", "--tag", "x", "--personal");
  const { published, skipped, batch } = ann.json(["publish", "--tag", "x"]);
  expect(skipped).toEqual([{ id: personal, reason: "it is personal" }]);
  expect(published.map(({ false_claims }) => false_claims)).toEqual([[expect.stringContaining("lint")], []]);
  expect(published[1].file).toContain("format-the-code");
  writeFileSync(join(ann.repo, published[0].file), "Edited.\n", { flag: "a" });
  ann.json(["undo", batch]);
  expect(readdirSync(join(ann.repo, ".kedge"))).toHaveLength(1);
  expect(existsSync(join(ann.repo, published[0].file))).toBe(true);
});

test("outside a project, a filter reaches the personal store only with --personal", () => {
  const box = createSandbox();
  const { id } = box.json(["remember", "Answer in British English.", "--personal"]);
  const forget = (...flags) => box.json(["forget", "--kind", "preference", ...flags], { cwd: box.home });
  expect(forget()).toMatchObject({ code: "NOT_INITIALISED" });
  expect(forget("--personal").results).toMatchObject([{ id }]);
});
