// One session that works in several repositories gives each store only what is its own.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { openIn } from "../api/support.js";
import { prompt } from "../hooks/support.js";
import { createSandbox, filesHolding, inState, writeFiles } from "../support/sandbox.js";
import { jsonLines } from "../support/transcripts.js";
import { claudeSession, cursorHook, edited, FIXING, messageOf, movedTo, opened, ran } from "./session.js";

const FILES = { "src/cart.js": "export const total = 1;\n" };
const SHOP = ["Never use var. Why is the basket total wrong?", "The basket was rounded twice."];
const BLOG = ["Never use jQuery. Why is the byline date wrong?", "The byline used local time."];
const VAULT = ["Never log tumblers. Why is the tumbler stuck?", "The tumbler was set twice."];
const [SHOPS, BLOGS] = [SHOP, BLOG].map(([asked, reply]) => [
  expect.stringContaining(reply),
  asked.replace(/\. .*/, "."),
]);

/** `shop` and `blog` have stores. Kedge was never on in `vault`. */
function threeRepositories() {
  const box = createSandbox({ files: FILES });
  const [blog, vault] = ["blog", "vault"].map((name) => box.makeRepo(join(box.root, name)));
  const blogStore = box.json(["init", "--host", "none"], { cwd: blog }).store;
  const bodiesIn = async (repo) => (await (await openIn({ ...box, repo })).list()).map(({ body }) => body).sort();
  const traces = (store, word) => [store, inState({ ...box, store })].flatMap((folder) => filesHolding(folder, word));
  return { ...box, shop: box.repo, blog, vault, blogStore, bodiesIn, traces };
}

async function expectApart(box, shop = SHOPS) {
  expect(await box.bodiesIn(box.shop)).toEqual(shop);
  expect(await box.bodiesIn(box.blog)).toEqual(BLOGS);
  expect(
    [
      box.traces(box.store, "byline"),
      box.traces(box.blogStore, "basket"),
      filesHolding(box.kedgeHome, "tumbler"),
    ].flat(),
  ).toEqual([]);
}

test.each(["hooks", "import"])("a session that starts above them and moves through each, by %s", async (way) => {
  const box = threeRepositories();
  const session = claudeSession(box, "above", { cwd: box.root, env: { CLAUDE_PROJECT_DIR: box.root } });
  const turn = way === "hooks" ? session.say : session.write;
  turn(...SHOP, [movedTo(box.shop), ...FIXING]);
  turn(...VAULT, [movedTo(box.vault), ran("make tumbler")]);
  turn(...BLOG, [movedTo(box.blog), edited("src/cart.js")]);
  if (way === "import") {
    expect(box.json(["import", "--from", "claude"])).toMatchObject({ sessions: 1, turns_elsewhere: 2 });
    box.json(["import", "--from", "claude", session.path], { cwd: box.blog });
  }
  await expectApart(box, [...SHOPS, expect.stringMatching(/^`npm test` failed.*`npm run test:unit` worked/s)]);
});

test("a session that leaves its project takes back a rule that was typed for the next, and says so", async () => {
  const box = threeRepositories();
  const session = claudeSession(box, "mover", { env: { CLAUDE_PROJECT_DIR: box.shop } });
  session.say(...SHOP, [opened("src/cart.js")]);
  session.say(...BLOG, [movedTo(box.blog), edited("src/cart.js")]);
  session.write("Go on.", "Done.", [movedTo(box.vault)]);
  expect(session.say(...VAULT).stdout).toBe("");
  expect([await box.bodiesIn(box.shop), await box.bodiesIn(box.blog)]).toEqual([SHOPS, BLOGS]);
  expect(filesHolding(box.kedgeHome, "tumbler")).toEqual([]);
  expect(messageOf(box.hook(prompt("Hello")))).toContain("its turn worked in another repository");
});

test("what the agent saves through its first project's server, while it works in another, waits there", async () => {
  const box = threeRepositories();
  const session = claudeSession(box, "mover", { env: { CLAUDE_PROJECT_DIR: box.shop } });
  const agent = await openIn(box, { agent: "claude", session: "mover" });
  session.hook(prompt("Why is it slow?"));
  session.write("Why is it slow?", "Looking.", [opened("src/cart.js")]);
  expect(await agent.remember({ body: "The basket is cached." })).toMatchObject({ status: "active" });
  session.write("And the blog?", "Looking.", [edited(join(box.blog, "src/cart.js"))]);
  expect(await agent.remember({ body: "The byline is cached." })).toMatchObject({ status: "candidate" });
});

const time = (n) => new Date(Date.UTC(2026, 0, 5, 9, n)).toISOString();
const CLIENTS = {
  codex: (box, turns) => ({
    ".codex/sessions/2026/01/05/rollout-s.jsonl": jsonLines(
      { timestamp: time(0), type: "session_meta", payload: { id: "s", cwd: box.root, source: "cli" } },
      ...turns.flatMap(([message, reply, cwd], n) =>
        [
          { type: "user_message", message },
          { type: "exec_command_end", command: "cat src/cart.js", exit_code: 0, cwd: pathToFileURL(cwd) },
          { type: "agent_message", message: reply },
        ].map((payload) => ({ timestamp: time(n), type: "event_msg", payload })),
      ),
    ),
  }),
  gemini: (box, turns) => ({
    ".gemini/tmp/all/chats/s.jsonl": jsonLines(
      { sessionId: "s", projectHash: "1", startTime: time(0) },
      ...turns.flatMap(([asked, reply, repo], n) =>
        [
          { type: "user", content: asked },
          {
            type: "gemini",
            content: "",
            toolCalls: [
              { id: `c${n}`, name: "read_file", args: { file_path: join(repo, "src/cart.js") }, status: "success" },
            ],
          },
          { type: "gemini", content: reply },
        ].map((record, step) => ({ id: `${n}.${step}`, timestamp: time(n), ...record })),
      ),
    ),
    ".gemini/projects.json": JSON.stringify({ projects: { [box.root]: "all" } }),
  }),
  opencode: (box, turns) => ({
    "export.json": JSON.stringify({
      info: { id: "s", directory: box.root },
      messages: turns.flatMap(([asked, reply, workdir], n) =>
        [
          ["user", { type: "text", text: asked }],
          [
            "assistant",
            { type: "tool", tool: "bash", state: { status: "completed", input: { command: "make", workdir } } },
          ],
          ["assistant", { type: "text", text: reply }],
        ].map(([role, part], step) => ({
          info: { id: `${n}.${step}`, role, time: { created: Date.parse(time(n)) } },
          parts: [part],
        })),
      ),
    }),
  }),
};

test.each([
  { host: "codex", end: (transcript_path) => ({ hook_event_name: "Stop", session_id: "s", transcript_path }) },
  { host: "gemini", end: (transcript_path) => ({ hook_event_name: "AfterAgent", session_id: "s", transcript_path }) },
  { host: "opencode", end: (transcript) => ({ hook: "dispose", input: { sessionID: "s" }, transcript }) },
])("$host stays above them, and its tools show whose each turn is", async ({ host, end }) => {
  const box = threeRepositories();
  const files = CLIENTS[host](box, [
    [...SHOP, box.shop],
    [...VAULT, box.vault],
    [...BLOG, box.blog],
  ]);
  writeFiles(box.home, files);
  box.hook(end(join(box.home, Object.keys(files)[0])), { host, cwd: box.root });
  await expectApart(box);
  if (host !== "opencode") expect(box.json(["import", "--from", host])).toMatchObject({ imported: 0, skipped: 2 });
});

test("with two folders open, Cursor's turn goes to the one that it edits", async () => {
  const box = threeRepositories();
  const send = (name, fields) => cursorHook(box, name, { workspace_roots: [box.shop, box.blog], ...fields });
  for (const [asked, text, repo] of [
    [...SHOP, box.shop],
    [...BLOG, box.blog],
    [`${"Hm. ".repeat(3000)}Why is the tumbler stuck?`, VAULT[1], box.vault],
  ]) {
    send("beforeSubmitPrompt", { prompt: asked });
    send("afterFileEdit", { file_path: join(repo, "src/cart.js") });
    send("afterAgentResponse", { text });
    send("stop");
  }
  expect(filesHolding(box.kedgeHome, "tumbler")).toEqual([]);
  expect([await box.bodiesIn(box.shop), await box.bodiesIn(box.blog)]).toEqual([SHOPS, BLOGS]);
});

test("what a project keeps of a turn depends on where the turn worked", async () => {
  const box = createSandbox({ files: FILES });
  const repositories = [
    "vault",
    "shop/vendor/lib",
    "home/.claude",
    "home/.nvm",
    "home/.claude/plugins/tidy",
    "my safe",
  ];
  const [vault, nested, plans, tool, plugin, spaced] = repositories.map((name) => box.makeRepo(join(box.root, name)));
  const taxes = join(box.home, "taxes");
  writeFiles(taxes, { "report.md": "", "letter.md": "" });
  const [tree, scratch] = ["tree", "scratch"].map((name) => join(box.root, name));
  box.git("worktree", "add", "-q", tree);
  mkdirSync(scratch);
  const own = edited("src/cart.js");
  const turns = [
    { name: "subfolder", tools: [movedTo(join(box.repo, "src")), ran("make")], kept: "all" },
    { name: "worktree", tools: [movedTo(tree), own], kept: "all" },
    { name: "scratch", tools: [movedTo(scratch), ran("make")], kept: "all" },
    { name: "plan", tools: [edited(join(plans, "plans/a.md"))], kept: "all" },
    { name: "borrowing", tools: [opened(join(vault, "src/cart.js")), own], kept: "all" },
    { name: "tool", tools: [ran(`node ${tool}/src/cart.js && npm test`)], kept: "all" },
    { name: "plugin", tools: [opened(join(plugin, "src/cart.js")), opened("src/cart.js")], kept: "all" },
    { name: "report", tools: [ran("npm test"), edited(join(taxes, "report.md"))], kept: "all" },
    { name: "removed", tools: [edited(join(box.home, "removed-tree/src/cart.js"))], kept: "all" },
    { name: "download", tools: [opened(join(taxes, "shot.png"))], kept: "all" },
    { name: "glob", tools: [{ name: "Glob", input: { pattern: `${vault}/**/*.js` } }], kept: "rule" },
    { name: "spaces", tools: [{ name: "Glob", input: { pattern: join(spaced, "**", "*.js") } }], kept: "rule" },
    { name: "subagent", tools: [{ name: "Agent", input: { prompt: `Mend the cart in ${vault}.` } }], kept: "rule" },
    { name: "task", tools: [{ name: "Agent", input: { prompt: `Mend the cart in ${spaced} for me.` } }], kept: "rule" },
    { name: "new", tools: [{ name: "Agent", input: { prompt: `Write ${join(spaced, "new.js")}.` } }], kept: "rule" },
    { name: "variable", tools: [ran(`DIR=${vault}; cd "$DIR" && make`)], kept: "rule" },
    { name: "sed", tools: [ran("npm test"), ran("sed -i s/1/2/ ../vault/src/cart.js")], kept: "nothing" },
    { name: "export", tools: [ran("export CI=1; cd ../vault && make")], kept: "nothing" },
    { name: "taxes", tools: [movedTo(taxes), ran("make")], kept: "nothing" },
    { name: "letter", tools: [edited(join(taxes, "letter.md"))], kept: "nothing" },
    { name: "both", tools: [edited(join(vault, "src/cart.js")), own], kept: "rule" },
    { name: "reading", tools: [ran("cat ../vault/src/cart.js")], kept: "rule" },
    { name: "nested", tools: [movedTo(nested), ran("make")], kept: "nothing" },
    { name: "prefix", tools: [ran("npm --prefix vendor/lib test")], kept: "nothing" },
    { name: "redirection", tools: [ran("echo 1 > ../vault/src/cart.js")], kept: "nothing" },
    { name: "subshell", tools: [ran("(cd ../vault && make) | tail")], kept: "nothing" },
  ];
  for (const { name, tools } of turns)
    claudeSession(box, name).write(`Never use ${name}. Why is it slow?`, `The cause is the ${name} cache.`, tools);
  const after = claudeSession(box, "after");
  after.write("Look there.", "Done.", [edited(join(vault, "src/cart.js"))]);
  after.write("Why was it slow?", "The cause is the afterword cache.");
  const store = await openIn(box);
  await store.importSessions("claude");
  const all = (await store.list()).map(({ body }) => body).join("\n");
  const keptOf = (name) => (all.includes(`${name} cache`) ? "all" : all.includes(`use ${name}.`) ? "rule" : "nothing");
  expect(turns.map(({ name }) => [name, keptOf(name)])).toEqual(turns.map(({ name, kept }) => [name, kept]));
  expect(all).not.toContain("afterword");
});

test("a refresh that reads half a turn leaves nothing of it served, once the turn has gone elsewhere", async () => {
  const box = threeRepositories();
  const session = claudeSession(box, "slow", { env: { CLAUDE_PROJECT_DIR: box.shop } });
  session.hook(prompt(BLOG[0]));
  session.write(...BLOG);
  box.json(["refresh"]);
  expect(await box.bodiesIn(box.shop)).toEqual(BLOGS);
  const call = { type: "tool_use", id: "late", name: "Read", input: { file_path: "src/cart.js" } };
  session.append({ type: "assistant", cwd: box.vault, message: { content: [call, { type: "text", text: "Read." }] } });
  box.json(["refresh"]);
  session.stop();
  expect(await box.bodiesIn(box.shop)).toEqual([]);
});
