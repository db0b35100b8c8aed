import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { changedNotes, snapshotNotes } from "../../src/capture/notes/notes.ts";
import { IS_WINDOWS, offWindows } from "../support/environment.js";
import { createSandbox, readFiles, scratchDir, writeFiles } from "../support/sandbox.js";

/** A session that starts with `files`, named from a folder that holds `home/` and `shop/`. */
function startSession({ root = scratchDir(), files = {}, ...overrides } = {}) {
  writeFiles(root, files);
  const places = { agent: "claude", top: join(root, "shop"), userHome: join(root, "home"), env: {}, ...overrides };
  let snapshot = snapshotNotes(places);
  const turn = (written = {}) => {
    writeFiles(root, written);
    const changes = changedNotes(places, snapshot);
    snapshot = changes.snapshot;
    return changes;
  };
  return { root, turn };
}

const NOTHING = { notes: [], failures: [] };
const PAGE = "shop/.omc/wiki/cache.md";
const MEMORY = "shop/.omc/project-memory.json";
const HEAD = "---\ntitle: Caching\ntags: [redis, ttl]\ncategory: decision\n---\n";
const READ = { title: "Caching", tags: ["redis", "ttl"], kind: "decision", body: "One.\nTwo." };
const bodies = ({ notes }) => notes.map(({ body }) => body);
const claudeFolder = (top) => `home/.claude/projects/${top.replace(/[^a-zA-Z0-9]/g, "-")}/memory`;

test("only new and edited pages are offered, once, and nothing is written or named", () => {
  const old = { [PAGE]: "Old.", "shop/.omc/wiki/same.md": "Same." };
  const { root, turn } = startSession({ files: old });
  const reserved = Object.fromEntries(
    ["index", "log", "environment"].map((name) => [`shop/.omc/wiki/${name}.md`, "X"]),
  );
  const changes = turn({ ...old, ...reserved, [PAGE]: "Edited.", "shop/.omc/wiki/blank.md": " \n" });
  expect(changes.notes).toMatchObject([{ source: ".omc/wiki/cache.md", body: "Edited.", kind: "fact", tags: [] }]);
  expect(changes.snapshot).toMatch(/^[0-9a-f{}[\]":,]+$/);
  const before = readFiles(root);
  expect(turn()).toMatchObject(NOTHING);
  expect(readFiles(root)).toEqual(before);
});

test.each([
  ["plain", `${HEAD}One.\nTwo.\n`, READ],
  ["BOM", `\ufeff${HEAD}One.\nTwo.`, READ],
  ["CRLF", `${HEAD}One.\nTwo.\n`.replaceAll("\n", "\r\n"), READ],
  ["two blocks", `---\npermalink: x\n---\n\n${HEAD}One.\nTwo.`, READ],
  ["a rule in the body", `${HEAD}One.\n\n---\n\nTwo.\n\n---\n`, { body: "One.\n\n---\n\nTwo.\n\n---" }],
  [
    "a body that opens with a rule",
    `${HEAD}---\nNote: keep this\n---\nTwo.`,
    { body: "---\nNote: keep this\n---\nTwo." },
  ],
  [
    "unquoted colon",
    "---\ndescription: Tests: see #12\ntype: feedback\n---\nB",
    { title: "Tests: see #12", kind: "preference" },
  ],
  ["nested type", "---\nname: n\nmetadata:\n  type: user\n---\nB", { title: "n", kind: "preference", body: "B" }],
  ["description only", "---\ndescription: Use pnpm\n---\n", { body: "Use pnpm" }],
  ["comma tags", "---\ntitle: 2024\ntags: a, b, a\n---\nB", { title: "2024", tags: ["a", "b"] }],
  ["bad YAML", "---\ntags: [a\n---\nB", { body: "---\ntags: [a\n---\nB" }],
  ["no closing line", "---\ntitle: T\nB", { body: "---\ntitle: T\nB" }],
])("a page is read: %s", (_name, text, note) => {
  expect(startSession().turn({ [PAGE]: text })).toMatchObject({ notes: [note], failures: [] });
});

test.each([
  ["a huge file", "x".repeat(5_000_000), "over the limit"],
  ["a long body", "é".repeat(33_000), "limit of 64 KiB"],
  ["a long title", `---\ntitle: ${"t".repeat(301)}\n---\nB`, "title"],
  ["many tags", `---\ntags: [${Array.from({ length: 33 }, (_, n) => n)}]\n---\nB`, "32 tags"],
  ["a long tag", `---\ntags: [${"t".repeat(101)}]\n---\nB`, "A tag"],
  ["UTF-16", Buffer.from("\ufeffText", "utf16le"), "UTF-8"],
  ["Latin-1", Buffer.from("café au lait", "latin1"), "UTF-8"],
])("a page is refused once, and spoils no other: %s", (_name, text, cause) => {
  const { turn } = startSession();
  expect(turn({ [PAGE]: text, "shop/.omc/wiki/good.md": "Good." })).toMatchObject({
    notes: [{ body: "Good." }],
    failures: [{ source: ".omc/wiki/cache.md", cause: expect.stringContaining(cause) }],
  });
  expect(turn()).toMatchObject(NOTHING);
});

test.each([
  ...offWindows(
    ["a linked page", (omc, out) => symlinkSync(join(out, "a.md"), join(omc, "project-memory.json")), "link"],
    ["a linked folder", (omc, out) => symlinkSync(out, join(omc, "wiki")), "link"],
    ["a pipe", (omc) => execFileSync("mkfifo", [join(omc, "project-memory.json")]), "regular file"],
  ),
  ["a file for a folder", (omc) => writeFiles(omc, { wiki: "x" }), "ENOTDIR"],
  [
    "too many pages",
    (omc) => writeFiles(omc, Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`wiki/${n}.md`, "x"]))),
    "over 1000",
  ],
])("%s is not read", (_name, make, cause) => {
  const { root, turn } = startSession({ files: { "out/a.md": "Private." } });
  mkdirSync(join(root, "shop/.omc"), { recursive: true });
  make(join(root, "shop/.omc"), join(root, "out"));
  expect(turn()).toMatchObject({ notes: [], failures: [{ cause: expect.stringContaining(cause) }] });
});

test("project memory gives a note for each new entry, even after it was caught half written", () => {
  const old = { content: "Old.", timestamp: 1 };
  const { turn } = startSession({ files: { [MEMORY]: JSON.stringify({ customNotes: [old] }) } });
  expect(turn({ [MEMORY]: '{"customNo' }).failures).toMatchObject([{ cause: "It is not valid JSON." }]);
  const customNotes = [{ content: "New.", category: "build" }, { ...old, timestamp: 2 }, null];
  const changes = turn({ [MEMORY]: JSON.stringify({ customNotes, userDirectives: [{ directive: "Use pnpm." }] }) });
  expect(changes).toMatchObject({
    notes: [
      { body: "Use pnpm.", kind: "preference" },
      { body: "New.", kind: "fact", tags: ["build"] },
    ],
    failures: [{ cause: 'An entry of "customNotes" has no "content".' }],
  });
  expect(changes.notes[0].source).not.toBe(changes.notes[1].source);
});

test("a linked work tree finds Claude's folder and OMC_STATE_DIR by its main one", () => {
  const box = createSandbox({ init: false });
  const [origin, top] = [join(box.root, "origin #1.git"), join(box.root, "feature")];
  box.git("remote", "add", "origin", origin);
  box.git("worktree", "add", "-q", top);
  const { turn } = startSession({ root: box.root, top, env: { OMC_STATE_DIR: join(box.root, "omc") } });
  const changes = turn({
    [`${claudeFolder(box.repo)}/team/a.md`]: "Claude's.",
    [`omc/shop-${createHash("sha256").update(origin).digest("hex").slice(0, 16)}/wiki/a.md`]: "Ours.",
    "omc/shop-0123456789abcdef/wiki/a.md": "Another shop's.",
  });
  expect(changes.notes.map(({ source }) => source)).toEqual(["claude/memory/team/a.md", ".omc/wiki/a.md"]);
  expect(bodies(changes)).toEqual(["Claude's.", "Ours."]);
});

test.each([
  ["claude", "beside the transcript", (root) => ({ sessionLog: join(root, "p/s.jsonl") }), "p/memory"],
  [
    "claude",
    "by its variables",
    (root) => ({ env: { CLAUDE_CONFIG_DIR: join(root, "c"), CLAUDE_CODE_PROJECT_DIR_NAME: "n" } }),
    "c/projects/n/memory",
  ],
  [
    "claude",
    "by its setting",
    () => ({ files: { "home/.claude/settings.json": '{"autoMemoryDirectory": "~/m"}' } }),
    "home/m",
  ],
  ["gemini", "beside the chats", (root) => ({ sessionLog: join(root, "p/chats/s.jsonl") }), "p/memory"],
  [
    "gemini",
    "by its list of projects",
    (root) => ({
      files: {
        "home/.gemini/projects.json": JSON.stringify({
          projects: { [IS_WINDOWS ? join(root, "shop").toLowerCase() : join(root, "shop")]: "s" },
        }),
      },
    }),
    "home/.gemini/tmp/s/memory",
  ],
])("%s's folder is found %s, and its index gives only what is not a link", (agent, _how, options, folder) => {
  const root = scratchDir();
  const { turn } = startSession({ root, agent, ...options(root) });
  const index = (text) => ({ [`${folder}/MEMORY.md`]: `# Index\n- [A](a.md) — hook\n${text}` });
  expect(bodies(turn({ ...index(""), [`${folder}/a.md`]: "A." }))).toEqual(["A."]);
  expect(bodies(turn(index("- Deploy on Fridays.\n")))).toEqual(["# Index\n- Deploy on Fridays."]);
  expect(turn(index("- Deploy on Fridays.\n- [B](b.md)\n"))).toMatchObject(NOTHING);
});

test("of Codex's one memory, only the groups for this project are taken", () => {
  const { root, turn } = startSession({ agent: "codex" });
  const group = (name, cwd) =>
    `# Task Group: ${name}\napplies_to: cwd=${cwd}; reuse_rule=like ${root}/shop\n\n- rollout_summaries/x.md\nAbout ${name}.\n`;
  const groups = [
    group("top", `${root}/shop`),
    group("inside", `/elsewhere and cwd=${root}/shop/web`),
    group("namesake", `${root}/shop-2`),
    group("parent", root),
  ];
  expect(bodies(turn({ "home/.codex/memories/MEMORY.md": groups.join("\n") }))).toEqual([
    "About top.",
    "About inside.",
  ]);
});
