// What a user does on Windows. Each scenario runs in Windows Node, with a box of its own.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { filesHolding, HAS_GIT, write } from "./box.js";

const FACT = "`totalCents` in src/Cart.js counts the items of the basket.";
const RULE = "Never round before the tax is added.";

const fromEditor = (path) => `/${path[0].toLowerCase()}${path.slice(1).replaceAll("\\", "/")}`;
const fromGitBash = (path) => fromEditor(path).replace(":", "");
const idsOf = ({ hits }) => hits.map(({ id }) => id);
const includes = (text, part) => assert.ok(text.includes(part), `${JSON.stringify(part)} is not in: ${text}`);

const toolUse = (session_id, cwd, tool_name, tool_input, hook_event_name = "PostToolUse") => ({
  ...{ hook_event_name, session_id, cwd, tool_name, tool_input },
  tool_response: { stdout: "", stderr: "" },
});

/** A recorded session, as if it had run in `folder`. */
function sessionLog(client, folder) {
  const text = fs.readFileSync(new URL(`../../fixtures/transcripts/${client}/shop.jsonl`, import.meta.url), "utf8");
  return text.replaceAll("/home/dev/shop", JSON.stringify(folder).slice(1, -1));
}

const WITHOUT_GIT = {
  "a memory is saved, recalled, injected, and withheld once its code is gone"({ home, repo, init, json, hook }) {
    const store = init();
    assert.ok(store.startsWith(join(home, ".kedge")), store);
    write(store, { "desktop.ini": "[.ShellClassInfo]\r\n", "memories/Thumbs.db": "x" });
    const { id } = json(["remember", FACT, "--anchor", "SRC\\cart.js#totalCents"]);
    assert.deepEqual(idsOf(json(["recall", "basket"])), [id]);
    const read = (session) => hook("claude", toolUse(session, repo, "Read", { file_path: join(repo, "src\\Cart.js") }));
    includes(read("one"), id);
    write(repo, { "src/Cart.js": "export const other = 1;\r\n" });
    includes(JSON.stringify(json(["check"], { status: 1 })), id);
    assert.ok(!read("two").includes("counts the items"));
  },

  "the entries that init writes start Kedge, from a Node under Program Files"({ root, home, repo, env, json }) {
    const node = join(root, "Program Files (x86)", "nodejs", "node.exe");
    fs.mkdirSync(join(node, ".."), { recursive: true });
    fs.copyFileSync(process.execPath, node);
    const init = [resolve("node_modules/kedge/dist/kedge.cjs"), "init", "--host", "claude,codex,opencode"];
    assert.equal(spawnSync(node, init, { cwd: repo, env }).status, 0);
    json(["remember", RULE, "--kind", "preference"]);
    const entry = (file) => JSON.parse(fs.readFileSync(join(home, file), "utf8")).hooks.SessionStart[0].hooks[0];
    const start = (session_id, program, args, options) => {
      const input = JSON.stringify({ hook_event_name: "SessionStart", session_id, cwd: repo });
      return spawnSync(program, args, { cwd: repo, env, input, encoding: "utf8", ...options }).stdout;
    };
    const { command, args } = entry(".claude/settings.json");
    includes(start("one", command, args), RULE);
    const line = `"${entry(".codex/hooks.json").commandWindows}"`;
    includes(start("two", env.ComSpec, ["/C", line], { windowsVerbatimArguments: true }), RULE);
    const ran = json(["status"]).clients.flatMap(({ name, hooks_ran }) => (hooks_ran ? name : []));
    assert.deepEqual(ran, ["claude", "codex", "opencode"]);
    json(["uninstall"]);
    assert.deepEqual(fs.readdirSync(home).sort(), [".kedge", "My Shop"]);
  },

  "a file that is renamed only in case is not the file that a memory names"({ repo, init, json }) {
    init();
    const { id } = json(["remember", "The basket is in src/Cart.js."]);
    // Wine ignores a rename that changes only the case.
    fs.renameSync(join(repo, "src/Cart.js"), join(repo, "moving"));
    fs.renameSync(join(repo, "moving"), join(repo, "src/cart.js"));
    const [verdict] = json(["check"]).verdicts;
    assert.deepEqual([verdict.id, verdict.freshness], [id, "drifted"]);
  },

  "rules and guards hold however a path is spelled"({ repo, init, json, hook }) {
    init();
    json(["remember", RULE, "--paths", "src\\*.js", "--guard-path", join(repo, "Secrets", "*.pem"), "--guard-block"]);
    const cat = { command: `cat "${fromGitBash(join(repo, "src/Cart.js"))}"` };
    includes(hook("claude", toolUse("one", repo.toLowerCase(), "Bash", cat)), RULE);
    const file_path = join(repo, "secrets", "KEY.PEM").toLowerCase();
    includes(hook("claude", toolUse("two", repo, "Write", { file_path, content: "" }, "PreToolUse")), '"deny"');
  },

  async "Cursor's roots lead its hooks and its server to the project"({ home, repo, init, json, hook, mcp }) {
    init();
    json(["remember", RULE, "--kind", "preference"]);
    const payload = { hook_event_name: "sessionStart", conversation_id: "one", workspace_roots: [fromEditor(repo)] };
    includes(hook("cursor", payload), RULE);
    const call = await mcp("cursor", { cwd: home, env: { WORKSPACE_FOLDER_PATHS: fromEditor(repo) } });
    includes(await call("recall", { query: "round tax" }), RULE);
  },

  "sessions are found whatever case their client gives the folder"({ home, repo, init, json }) {
    init();
    const [lower, slug] = [repo.toLowerCase(), (marks) => lower.replace(marks, "-")];
    write(home, {
      [`.claude/projects/${slug(/[^a-z\d]/g)}/one.jsonl`]: sessionLog("claude", lower),
      ".gemini/projects.json": JSON.stringify({ projects: { [lower]: "shop" } }),
      ".gemini/tmp/shop/chats/session-one.jsonl": sessionLog("gemini", lower),
      [`.cursor/projects/${slug(/[^a-z\d]+/g)}/agent-transcripts/one/one.jsonl`]: sessionLog("cursor", lower),
    });
    for (const client of ["claude", "gemini", "cursor"])
      assert.equal(json(["import", "--from", client]).sessions, 1, client);
    includes(JSON.stringify(json(["list"])), "integer cents");
  },

  async "a store is restored whole, written to and purged while a server has it open"(box) {
    const { root, home, init, json, mcp } = box;
    const [archive, cwd] = [join(root, "all.zip"), join(home, "Second")];
    init();
    const { id } = json(["remember", "The warehouse is in Quorvandelix."]);
    json(["export", "--full", archive]);
    const env = { USERPROFILE: join(root, "other") };
    for (const folder of [cwd, env.USERPROFILE]) fs.mkdirSync(folder);
    const there = { cwd, env };
    init(there);
    const call = await mcp("cursor", there);
    await call("recall", { query: "warehouse" });
    json(["restore", archive, "--accept-integrity"], there);
    includes(await call("recall", { query: "warehouse" }), "Quorvandelix");
    includes(await call("remember", { body: "Deploys run on Fridays." }), "mem-");
    json(["forget", id, "--purge", "--reason", "a test", "--yes"], there);
    assert.deepEqual(filesHolding(env.USERPROFILE, "uorvandelix"), []);
    json(["doctor"], there);
  },

  async "a write waits for a file that another program holds, and names one that stays held"(box) {
    const { init, json, start, hold } = box;
    const peaks = join(init(), "audit/mmr/peaks.bin");
    json(["remember", "Deploys run on Fridays."]);
    let release = hold(peaks);
    const { child } = start(["remember", "Backups run on Mondays."]);
    const exit = once(child, "exit");
    while (child.exitCode === null && !fs.existsSync(`${peaks}.tmp`)) await sleep(10);
    await sleep(300);
    release();
    assert.deepEqual(await exit, [0, null]);
    release = hold(peaks);
    includes(JSON.stringify(json(["remember", "Audits run in May."], { status: 2 })), "Close the program");
    release();
    assert.equal(json(["recall", "audits"]).hits.length, 1);
  },

  "no program is started from the work tree"({ root, repo, env, run }) {
    const marks = join(root, "started");
    const mark = `if (/git.exe$/.test(process.execPath)) require("fs").writeFileSync(${JSON.stringify(marks)}, "");`;
    write(root, { "mark.cjs": mark });
    write(repo, { ".git/HEAD": "ref: refs/heads/main\n", "tool.cmd": `@echo x> "${marks}"\r\n` });
    fs.copyFileSync(process.execPath, join(repo, "git.exe"));
    const planted = { NODE_OPTIONS: `--require ${JSON.stringify(join(root, "mark.cjs"))}`, Path: `.;${env.Path}` };
    // Left to itself, Node does start it.
    spawnSync("git", ["-c", "x"], { cwd: repo, env: { ...env, ...planted } });
    fs.rmSync(marks);
    for (const args of [
      ["init", "--host", "none"],
      ["remember", FACT],
    ])
      assert.equal(run(args, { env: planted }).status, 0);
    assert.equal(run(["run", "--", "tool"], { env: planted }).status, 127);
    assert.ok(!fs.existsSync(marks));
  },

  "a .cmd program runs, and its arguments stay text"({ root, run }) {
    write(root, {
      "bin/tool.cmd": '@node "%~dp0tool.cjs" %*\r\n',
      "bin/tool.cjs": "console.log(JSON.stringify(process.argv.slice(2))); process.exitCode = 7;",
    });
    const args = ["two words", "a & echo b", "x|y", "C:\\dir\\"];
    const { status, stdout } = run(["run", "--", "tool", ...args]);
    assert.deepEqual([status, JSON.parse(stdout)], [7, args]);
  },
};

const WITH_GIT = {
  "in a CRLF checkout, memories are anchored, published and checked, and the map and history are read"(box) {
    const { repo, git, init, json } = box;
    git("init", "-q", "-b", "main");
    git("config", "core.autocrlf", "true");
    git("add", ".");
    git("commit", "-qm", "Count the items of the basket", "-m", "Weighing them was too slow, because of the scales.");
    init();
    const { id } = json(["remember", "`totalCents` counts the items of the basket."]);
    json(["refresh"]);
    includes(JSON.stringify(json(["show", id])), "src/Cart.js");
    includes(JSON.stringify(json(["map", "src"])), "totalCents");
    includes(JSON.stringify(json(["recall", "weighing scales"])), git("rev-parse", "--short", "HEAD"));
    json(["publish", id]);
    git("add", ".");
    git("commit", "-qm", "Publish");
    fs.rmSync(join(repo, ".kedge"), { recursive: true });
    git("checkout", "--", ".");
    json(["check", "--repository"]);
    write(repo, { "src/Cart.js": "export const other = 1;\r\n" });
    git("commit", "-qam", "Drop the total");
    includes(JSON.stringify(json(["check", "--repository", "--diff", "HEAD~1"], { status: 1 })), "totalCents");
  },
};

export const SCENARIOS = { ...WITHOUT_GIT, ...(HAS_GIT && WITH_GIT) };
