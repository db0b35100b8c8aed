// `kedge publish`: what it writes, refuses and suggests.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutLocalPaths } from "../../src/api/published/local-paths.ts";
import { createSandbox } from "../support/sandbox.js";
import { AS_AGENT, createTeam, RULE } from "./support.js";

const read = ({ repo }, file) => readFileSync(join(repo, file), "utf8");

test("a memory becomes one file that a reviewer can read, and a teammate gets all of it", () => {
  const team = createTeam();
  const ada = team.member("ada");
  const body = "Never edit generated code.\n\n---\nid: not front matter";
  const flags = [
    "--title",
    'On "gen": #1',
    "--tag",
    "a, b",
    "--paths",
    "**/*.{ts,js}",
    "--anchor",
    "src/cart.js#roundCents",
  ];
  const id = ada.save(body, ...flags, "--guard-command", "git push --force", "--guard-block");
  const file = ada.publish(id);

  expect(file).toBe(`.kedge/on-gen-1-${id.slice(4)}.md`);
  expect(read(ada, file)).toBe(`---
id: ${id}
kind: preference
title: "On \\"gen\\": #1"
tags: ["a, b"]
paths: ["**/*.{ts,js}"]
guard:
  commands: ["git push --force"]
  block: true
anchors: ["src/cart.js#roundCents"]
---

${body}
`);
  expect(ada.git("status", "--porcelain", "-uall")).toBe(`?? ${file}`);
  ada.land();
  const { title, tags, paths, guard } = ada.json(["show", id]).memory;
  expect(team.member("bob").served()).toMatchObject([
    { id, body, title, tags, paths, extra: { proposed_guard: guard }, anchors: [{ symbol: "roundCents" }] },
  ]);
});

test("two branches that each publish the same words merge with no conflict, and are served once", () => {
  const team = createTeam();
  const [ada, bob] = [team.member("ada"), team.member("bob")];
  for (const one of [ada, bob]) one.publish(one.save(RULE, "--kind", "preference"));
  ada.land();
  bob.land();
  expect(readdirSync(join(bob.repo, ".kedge"))).toHaveLength(2);
  expect(bob.briefing().split(RULE)).toHaveLength(2);
});

test("it redacts again, and leaves out the session and local paths", () => {
  const ada = createTeam().member("ada");
  const text = `Ticket ACME-123456 of run-2026-77 is in ${ada.repo}/src/cart.js and ${ada.home}/notes.txt.`;
  const id = ada.json(["remember", text], { env: { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "run-2026-77" } }).id;
  ada.json(["config", "redact", '[{"name": "ticket", "pattern": "ACME-[0-9]{6}"}]']);
  const [{ file, redacted, local_paths }] = ada.json(["publish", id]).published;
  expect([redacted, local_paths]).toEqual([["ticket"], [`${ada.repo}/`, ada.home]]);
  expect(read(ada, file)).toContain("Ticket [redacted:ticket] of [session] is in src/cart.js and ~/notes.txt.");
  expect(file + read(ada, file)).not.toMatch(/123456|2026-77|claude|kedge-test/);
});

test("a guard on a local path outside the project is refused", () => {
  const ada = createTeam().member("ada");
  const id = ada.save("Never touch the keys.", "--guard-path", `${ada.home}/.ssh/**`);
  expect(ada.run(["publish", id])).toMatchObject({ status: 2, stderr: expect.stringContaining("inside the project") });
});

test.each([
  ["cd /srv/shop && ls /srv/shop/src", "cd . && ls src"],
  ["See file:///srv/shop/a.md, /srv/shop/wt/b.md and /srv/shop.", "See a.md, b.md and .."],
  ["/srv/shopping and /mnt/srv/shop stay", "/srv/shopping and /mnt/srv/shop stay"],
  ["/var/ada/.npmrc, /Users/bob/bin and C:\\Users\\eve\\bin", "~/.npmrc, ~/bin and ~\\bin"],
  ["/mnt/c/Users/bob/x, file:///home/josé/x, C:\\\\Users\\\\bob\\\\x -I/home/dave/inc", "~/x, ~/x, ~\\\\x -I~/inc"],
  ["vscode://file/srv/shop/a.md, /var/ada/.claude/projects/-srv-shop/x", "a.md, ~/.claude/projects/[project]/x"],
  ["GET /home/dashboard, /users/7/cart and /home/node/app", "GET /home/dashboard, /users/7/cart and /home/node/app"],
  ["src/home/page.tsx and https://example.com/home/about", "src/home/page.tsx and https://example.com/home/about"],
])("local paths: %s", (text, expected) => {
  expect(withoutLocalPaths(text, ["/srv/shop", "/srv/shop/wt"], "/var/ada")).toBe(expected);
});

test.each([
  ["D:\\work\\shop\\a.md, d:/Work/shop/b.md and /d/work/shop/c.md", "a.md, b.md and c.md"],
  ["file:///d%3A/work/shop/a.md and cd /mnt/d/work/shop", "a.md and cd ."],
  ["c:\\users\\ada king\\x, /c/Users/Ada King/y and file:///C:/Users/Ada%20King/z", "~\\x, ~/y and ~/z"],
  ["c:\\users\\bob\\x and ~/.claude/projects/d--work-shop/x", "~\\x and ~/.claude/projects/[project]/x"],
  ["E:\\work\\shop and D:\\work\\shopping stay", "E:\\work\\shop and D:\\work\\shopping stay"],
])("local paths of Windows: %s", (text, expected) => {
  expect(withoutLocalPaths(text, ["D:\\work\\shop"], "C:\\Users\\Ada King")).toBe(expected);
});

test("what is restricted, personal, retired, stale or a session's record is refused, and nothing is written", () => {
  const ada = createTeam().member("ada");
  const good = ada.save("Staging is eu-west-1.");
  const [forgotten, stale] = [ada.save("Old news."), ada.save("Run `npm run e2e` for the browser tests.")];
  ada.json(["forget", forgotten]);
  ada.write({ "package.json": "{}" });
  const refused = [
    [ada.save("The margin is forty percent.", "--classification", "restricted"), "restricted"],
    [ada.save("Answer in French.", "--personal"), "personal"],
    [ada.save("Bob reviews billing.", "--kind", "person", "--consent"), "about a person"],
    [ada.save("We talked about tax.", "--kind", "episode"), "record of a session"],
    [forgotten, "forgotten"],
    [stale, "out of date"],
    ["mem-aaaaaaaaaa", "no memory"],
  ];
  for (const [id, cause] of refused) expect(ada.json(["publish", good, id]).error).toContain(cause);
  expect(ada.json(["publish", good], AS_AGENT).code).toBe("OWNER_ONLY");
  expect(ada.json(["publish", good, "--dry-run"]).published).toMatchObject([{ outcome: "created" }]);
  expect(existsSync(join(ada.repo, ".kedge"))).toBe(false);
});

test("publishing again follows the store's copy, but never undoes an edit to the file", () => {
  const ada = createTeam().member("ada");
  const id = ada.save("Staging is eu-west-1.");
  const file = ada.publish(id);
  expect(ada.json(["publish", id]).published).toMatchObject([{ outcome: "unchanged" }]);
  ada.json(["edit", id, "The staging region is eu-west-2."]);
  expect(ada.json(["publish", id]).published).toMatchObject([{ file, outcome: "updated" }]);
  ada.write({ [file]: read(ada, file).replace("west-2", "west-3") });
  expect(ada.json(["publish", id])).toMatchObject({ code: "CONFLICT" });
  expect(read(ada, file)).toContain("west-3");
});

test("a folder that is a link, or that git ignores, is refused", () => {
  const ada = createTeam().member("ada");
  const id = ada.save("Staging is eu-west-1.");
  ada.write({ ".gitignore": ".kedge/\n" });
  expect(ada.json(["publish", id]).error).toContain("Git ignores");
  mkdirSync(join(ada.home, "elsewhere"));
  symlinkSync(join(ada.home, "elsewhere"), join(ada.repo, ".kedge"));
  expect(ada.json(["publish", id]).error).toContain("is a link");
  expect(readdirSync(join(ada.home, "elsewhere"))).toEqual([]);
});

test("in a home folder that is a repository, Kedge's own home is neither published to nor read as published", () => {
  const box = createSandbox({ init: false });
  const here = { cwd: box.makeRepo(box.home) };
  box.json(["init", "--host", "none"], here);
  const { id } = box.json(["remember", "Staging is eu-west-1."], here);
  expect(box.json(["publish", id], here).error).toContain("own home");
  expect(box.json(["check"], here)).toMatchObject({ ok: true, memories: 1, problems: [] });
  expect(box.json(["status"], here).published).toBeNull();
});

test("with no id it suggests the owner's rules and what has been of use, until they are published", () => {
  const ada = createTeam({ "AGENTS.md": "Never commit to the release branch.\n" }).member("ada");
  const [rule, used] = [ada.save(RULE, "--kind", "preference"), ada.save("Staging is eu-west-1.")];
  ada.save("Nobody has needed this.");
  ada.save("Never commit to the release branch.", "--kind", "preference");
  ada.save("Answer in French.", "--personal");
  for (const _ of [1, 2]) ada.json(["show", used]);
  const suggested = () => ada.json(["publish"]).suggestions.map(({ id, reason }) => [id, reason]);
  expect(suggested()).toEqual([
    [rule, "a rule of yours"],
    [used, "opened 2 times"],
  ]);
  expect(existsSync(join(ada.repo, ".kedge"))).toBe(false);
  ada.publish(rule);
  expect(suggested()).toEqual([[used, "opened 2 times"]]);
});
