import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENT_HOOKS } from "../../src/clients/hooks.ts";
import { SHOP_FILES } from "../rig/shop.js";
import { createSandbox } from "../support/sandbox.js";
import { jsonLines, saved } from "../support/transcripts.js";
import { importMemories } from "./support.js";

function payloadOf(client, name, repo = "/home/dev/shop") {
  const text = readFileSync(new URL(`../fixtures/hooks/${client}.json`, import.meta.url), "utf8");
  return (
    JSON.parse(text.replaceAll("/home/dev/shop", JSON.stringify(repo).slice(1, -1)))[name] ??
    expect.unreachable(`No payload ${name}`)
  );
}

const hostOf = (client) => CLIENT_HOOKS[client];
const parse = (client, payload) => hostOf(client).parse(payload);

/** Sends a payload as its client would: from outside the project, and with no transcript yet. */
function send(box, client, name, { to = client, ...changes } = {}) {
  const place = client === "opencode" ? { cwd: box.repo } : { transcript_path: join(box.root, "absent.jsonl") };
  const input = JSON.stringify({ ...payloadOf(client, name, box.repo), ...place, ...changes });
  const { status, stdout, stderr } = box.run(["hook", to], { cwd: box.home, input });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout;
}

const start = (source) => ({ kind: "session-start", source });
const PROMPT = { kind: "prompt", text: expect.stringMatching(/^In this repo we always .* run the tests\.$/) };
const EDIT = { kind: "tool", edited: [expect.stringMatching(/src\/cart\.js$/)] };
const failure = (failed) => ({
  command: { text: "npm test", output: expect.stringMatching(/^npm error Missing script/), failed },
});
const success = (failed) => ({
  command: { text: "npm run test:unit", output: expect.stringMatching(/1 passed\n?$/), failed },
});
const willRun = (command, more) => ({ kind: "before-tool", command, writes: [], ...more });
const willWrite = (path) => ({ kind: "before-tool", writes: [expect.stringContaining(path)] });
const SUBAGENT = { subagent: expect.any(String) };

const EVENTS = {
  claude: {
    "SessionStart.startup": start("startup"),
    "SessionStart.resume": start("resume"),
    "SessionStart.compact": start("compact"),
    UserPromptSubmit: PROMPT,
    "UserPromptSubmit.task-notification": undefined,
    "PreToolUse.monitor": willRun("touch deny-mon"),
    "PreToolUse.notebook": willWrite("n.ipynb"),
    "PreToolUse.read": undefined,
    "PostToolUse.edit": EDIT,
    "PostToolUse.shell": success(false),
    "PostToolUseFailure.shell": failure(true),
    "PostToolUse.mcp": { outside: "mcp__memory__recall" },
    "PostToolUse.in-subagent": SUBAGENT,
    SubagentStart: { kind: "subagent-start", ...SUBAGENT },
    "SubagentStop.compaction": undefined,
    PreCompact: { kind: "compaction" },
    Stop: { kind: "turn-end", transcript: expect.stringMatching(/\.jsonl$/) },
    SessionEnd: { kind: "session-end" },
  },
  codex: {
    "SessionStart.startup": start("startup"),
    "SessionStart.resume": start("resume"),
    "SessionStart.compact": start("compact"),
    UserPromptSubmit: PROMPT,
    "PreToolUse.typed-patch": undefined,
    "PostToolUse.edit": EDIT,
    "PostToolUse.shell": success(undefined),
    "PostToolUse.shell-failed": failure(undefined),
    "PostToolUse.mcp": { outside: "mcp__memory__recall" },
    "PostToolUse.subagent": undefined,
    "PostToolUse.in-subagent": { ...SUBAGENT, transcript: undefined },
    SubagentStart: { kind: "subagent-start", ...SUBAGENT, transcript: undefined },
    SubagentStop: undefined,
    PreCompact: { kind: "compaction" },
    Stop: { kind: "turn-end", transcript: expect.stringContaining("rollout-") },
    SessionEnd: { kind: "session-end" },
  },
  gemini: {
    "SessionStart.startup": start("startup"),
    "SessionStart.resume": { ...start("resume"), transcript: undefined },
    BeforeAgent: PROMPT,
    "BeforeTool.in-folder": willRun("touch wd", { cwd: "src", mayGoUnheard: true }),
    "AfterTool.edit": EDIT,
    "AfterTool.edit-failed": expect.not.objectContaining({ edited: expect.anything() }),
    "AfterTool.shell": success(false),
    "AfterTool.shell-failed": failure(true),
    "AfterTool.mcp": { outside: "mcp_memory_recall" },
    PreCompress: undefined,
    AfterAgent: { kind: "turn-end", transcript: expect.stringContaining("/chats/") },
    SessionEnd: { kind: "session-end" },
  },
  opencode: {
    "experimental.chat.system.transform": start("startup"),
    "chat.message": PROMPT,
    "tool.execute.before.in-folder": willRun("touch wd", { cwd: "src", mayGoUnheard: true }),
    "tool.execute.before.patch": willWrite("p.txt"),
    "tool.execute.after.edit": EDIT,
    "tool.execute.after.shell": success(false),
    "tool.execute.after.shell-failed": failure(true),
    "tool.execute.after.mcp": { outside: "memory_recall" },
    "event.message.part.updated.tool-error": undefined,
    "event.session.compacted": { kind: "compaction" },
    "event.session.idle": { kind: "turn-end" },
  },
  cursor: {
    sessionStart: start("startup"),
    beforeSubmitPrompt: PROMPT,
    "preToolUse.shell": willRun("npm test", { cwd: "/home/dev/shop", mayGoUnheard: true }),
    afterFileEdit: EDIT,
    "postToolUse.shell": success(false),
    "postToolUseFailure.shell": failure(true),
    "postToolUse.mcp": { outside: "MCP:page" },
    afterAgentResponse: { kind: "reply", text: expect.stringContaining("Added 8% tax") },
    subagentStop: undefined,
    preCompact: { kind: "compaction" },
    stop: { kind: "turn-end" },
    sessionEnd: { kind: "session-end" },
  },
};

const ROWS = Object.entries(EVENTS).flatMap(([client, events]) =>
  Object.entries(events).map(([name, meaning]) => ({ client, name, meaning })),
);

test.each(ROWS.filter(({ meaning }) => meaning))("$client's $name is understood", ({ client, name, meaning }) => {
  const event = parse(client, payloadOf(client, name));
  expect(event).toMatchObject(meaning);
  expect(event.session).toMatch(/^[\w-]{10,}$/);
});

test.each(ROWS.filter(({ meaning }) => !meaning))("$client's $name is passed over", ({ client, name }) => {
  expect(parse(client, payloadOf(client, name))).toBeUndefined();
});

const PATCH = `*** Begin Patch
*** Update File: a.js
*** Move to: b.js
@@
+*** Add File: quoted.js
*** Delete File: c.js
  *** Add File: d e.js
+x
*** End Patch`;
const withInput = (client, name, changes) => parse(client, { ...payloadOf(client, name), ...changes });

test.each([
  { client: "codex", name: "PreToolUse.edit", tool_input: { command: PATCH } },
  { client: "opencode", name: "tool.execute.before.patch", output: { args: { patchText: PATCH } } },
  { client: "cursor", name: "preToolUse.edit", tool_name: "ApplyPatch", tool_input: PATCH },
])("a patch in $client writes what it changes, moves, deletes and adds", ({ client, name, ...changes }) => {
  expect(withInput(client, name, changes).writes).toEqual(["a.js", "b.js", "c.js", "d e.js"]);
});

test.each([
  { opening: "cd src && apply_patch <<EOF", rest: "\n", isLeft: true },
  { opening: `cd "my src" && apply_patch << 'EOF'`, rest: "", isLeft: true },
  { opening: "apply_patch <<EOF", rest: "\ngit push", isLeft: false },
  { opening: "apply_patch <<EOF", rest: "\ngit push <<EOF\nEOF", isLeft: false },
  { opening: "git push && apply_patch <<EOF", rest: "", isLeft: false },
])("Codex's `$opening` with $rest after it is left to the patch's own hook: $isLeft", ({ opening, rest, isLeft }) => {
  const command = `${opening}\n${PATCH}\nEOF${rest}`;
  expect(withInput("codex", "PreToolUse", { tool_input: { command } })?.command).toBe(isLeft ? undefined : command);
});

test("an edit is the same in another order and with another description, but not with other text", () => {
  const { file_path, old_string, new_string } = payloadOf("gemini", "BeforeTool.edit").tool_input;
  const changeOf = (tool_input) => withInput("gemini", "BeforeTool.edit", { tool_input }).change;
  const change = changeOf({ file_path, instruction: "Add tax", old_string, new_string });
  expect(changeOf({ new_string, old_string, instruction: "Try again", file_path })).toBe(change);
  expect(changeOf({ file_path, old_string, new_string: "0" })).not.toBe(change);
});

test.each([
  { client: "gemini", name: "AfterTool.shell", tool_input: { command: "cat cart.js", dir_path: "src" } },
  { client: "cursor", name: "postToolUse.shell", tool_input: { command: "cat cart.js", working_directory: "src" } },
  {
    ...{ client: "opencode", name: "tool.execute.after.shell" },
    input: { tool: "bash", sessionID: "ses_1", args: { command: "cat cart.js", workdir: "src" } },
  },
])("a command in $client reads from the folder that its call names", ({ client, name, ...changes }) => {
  expect(withInput(client, name, changes)).toMatchObject({ files: [join("src", "cart.js")], command: { cwd: "src" } });
});

test.each(["", ".edit", ".patch"])("OpenCode's tool.execute.before%s with no arguments is passed over", (ending) => {
  expect(withInput("opencode", `tool.execute.before${ending}`, { output: { args: {} } })).toBeUndefined();
});

test("a call in Cursor is left to Cursor's own hook", () => {
  const changes = { hook_event_name: "PreToolUse", tool_name: "Bash", session_id: "conversation-1" };
  expect(parse("claude", { ...payloadOf("cursor", "preToolUse.shell"), ...changes })).toBeUndefined();
});

test.each(["chat.message", "event.session.idle"])("the %s of an OpenCode subagent is passed over", (name) => {
  expect(parse("opencode", { ...payloadOf("opencode", name), parent: "ses_parent" })).toBeUndefined();
});

test.each(Object.keys(EVENTS))("%s's adapter refuses an event with no session", (client) => {
  const { session_id, conversation_id, input, ...rest } = payloadOf(client, Object.keys(EVENTS[client])[0]);
  expect(() => parse(client, rest)).toThrow(/has no "session/);
});

const rollout = (source) => ({ transcript_path: saved(jsonLines({ type: "session_meta", payload: { source } })) });
const INHERITED = { CLAUDE_CODE_SESSION_ATTENDED: "0", CLAUDE_CODE_ENTRYPOINT: "sdk-cli" };

test.each([
  ["claude", "-p", () => ({}), INHERITED, true],
  ["claude", "an older -p", () => ({}), { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" }, true],
  [
    "claude",
    "an editor",
    () => ({}),
    { CLAUDE_CODE_SESSION_ATTENDED: "1", CLAUDE_CODE_ENTRYPOINT: "claude-vscode" },
    false,
  ],
  ["codex", "exec", () => rollout("exec"), {}, true],
  ["codex", "exec --ephemeral", () => ({ transcript_path: null, permission_mode: "bypassPermissions" }), {}, true],
  ["codex", "an editor", () => ({ ...rollout("vscode"), permission_mode: "bypassPermissions" }), INHERITED, false],
  ["gemini", "-p", () => ({ prompt: "<hook_context>Rules</hook_context>\n\nHi" }), {}, true],
  ["gemini", "a terminal", () => ({ prompt: "Hi" }), INHERITED, false],
  ["opencode", "run", () => ({ unattended: true }), {}, true],
  ["opencode", "an older plugin", () => ({}), INHERITED, false],
  ["cursor", "a background agent", () => ({ is_background_agent: true }), {}, true],
  ["cursor", "the editor", () => ({ is_background_agent: false }), INHERITED, false],
])("whether %s is unattended under %s", (client, _, payload, env, expected) => {
  expect(hostOf(client).isUnattended(payload(), env)).toBe(expected);
});

test("Claude Code's plan, sent back as a prompt, is marked", () => {
  const prompt = "Implement the following plan:\n\n# Cart\nNever use floats.";
  expect(parse("claude", { ...payloadOf("claude", "UserPromptSubmit"), prompt }).source).toBe("plan");
});

test.each([
  { typed: "/task add up", prompt: "Never edit.", expected: { text: "/task add up", source: "template" } },
  { typed: "/etc is full", prompt: "/etc is full", expected: { text: "/etc is full" } },
  { typed: "/quit", ageMs: 3_600_000, prompt: "Never edit.", expected: { text: "Never edit." } },
])("Gemini CLI's prompt after the user typed $typed", ({ typed, ageMs = 0, prompt, expected }) => {
  const payload = payloadOf("gemini", "BeforeAgent");
  const entry = (sessionId, message) => ({ sessionId, message, timestamp: new Date(Date.now() - ageMs) });
  const log = saved(JSON.stringify([entry(payload.session_id, typed), entry("other", "/init")], null, 2), "logs.json");
  const { text, source } = parse("gemini", { ...payload, prompt, transcript_path: join(log, "../chats/a.jsonl") });
  expect({ text, source }).toEqual(expected);
});

const specific = (context) => ({ hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: context } });

test.each([
  { client: "claude", opening: "SessionStart.startup", stop: "Stop", shape: specific },
  { client: "codex", opening: "SessionStart.startup", stop: "Stop", shape: specific },
  { client: "gemini", opening: "SessionStart.startup", stop: "AfterAgent", shape: specific },
  {
    client: "opencode",
    opening: "experimental.chat.system.transform",
    stop: "event.session.idle",
    shape: (context) => ({ context }),
  },
  { client: "cursor", opening: "sessionStart", stop: "stop", shape: (context) => ({ additional_context: context }) },
])("$client is briefed in its own shape and under its cap, and hears nothing at a stop", (row) => {
  const box = createSandbox();
  const rule = (_, index) => ({ kind: "preference", body: `Rule ${index}: ${"金额一律用整数 always. ".repeat(30)}` });
  importMemories(box, Array.from({ length: 30 }, rule));
  const output = send(box, row.client, row.opening);
  expect(JSON.parse(output)).toEqual(row.shape(expect.stringMatching(/^<kedge-memory>.*金额.*<\/kedge-memory>$/s)));
  expect(Buffer.byteLength(output)).toBeLessThan(10_000);
  expect(send(box, row.client, row.stop)).toBe("");
});

test("a command that prints many files with long memories stays under Codex's cap of 10,000 bytes", () => {
  const paths = ["a.txt", "b.txt", "c.txt", "d.txt"];
  const box = createSandbox({ files: Object.fromEntries(paths.map((path) => [path, `${path}\n`])) });
  const words = (count) => "price total 金 order items ".repeat(count);
  const notes = (path) =>
    [1, 2, 3].map((index) => ({ title: words(4), body: `${path} ${index} ${words(40)}`, anchors: [path] }));
  importMemories(box, paths.flatMap(notes));
  const output = send(box, "codex", "PostToolUse.shell", { tool_input: { command: `cat ${paths.join(" ")}` } });
  expect(Buffer.byteLength(output)).toBeGreaterThan(4000);
  expect(Buffer.byteLength(output)).toBeLessThan(10_000);
});

test("Cursor's session is captured once, though Claude Code's hooks hear it too", () => {
  const box = createSandbox({ files: SHOP_FILES });
  const turn = ["postToolUseFailure.shell", "postToolUse.shell", "afterFileEdit", "afterAgentResponse", "stop"];
  const asClaude = { sessionStart: "SessionStart", beforeSubmitPrompt: "UserPromptSubmit", stop: "Stop" };
  for (const name of ["sessionStart", "beforeSubmitPrompt", ...turn]) {
    send(box, "cursor", name, { transcript_path: null });
    if (!asClaude[name]) continue;
    const copy = { to: "claude", hook_event_name: asClaude[name], session_id: "conversation-1", cwd: box.repo };
    expect(send(box, "cursor", name, copy)).toBe("");
  }
  const memories = box.json(["list", "--all"]).memories.sort((a, b) => a.kind.localeCompare(b.kind));
  expect(memories).toMatchObject([
    { agent: "cursor", kind: "episode", body: expect.stringMatching(/Added 8% tax.*src\/cart\.js/s) },
    { agent: "cursor", kind: "fix", body: expect.stringContaining("npm run test:unit") },
    { agent: "cursor", kind: "preference", body: expect.stringContaining("integer cents") },
  ]);
  expect(box.json(["status"])).toMatchObject({ capture: [{ agent: "cursor" }], warnings: [] });
  expect(send(box, "gemini", "AfterTool.shell-failed")).toContain("npm run test:unit");
});
