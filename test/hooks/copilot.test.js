// What is particular to the hooks of Copilot's CLI.
import { spawn } from "node:child_process";
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { copilot } from "../../src/clients/copilot/hooks.ts";
import { admit } from "../../src/hooks/gate.ts";
import { inputOf } from "../../src/hooks/hook-input.ts";
import { createSandbox, scratchDir, writeFiles } from "../support/sandbox.js";
import { jsonLines } from "../support/transcripts.js";

const RECORDED = JSON.parse(readFileSync(new URL("../fixtures/hooks/copilot.json", import.meta.url), "utf8"));
const SESSION = RECORDED.UserPromptSubmit.session_id;
const FOLDER = `.copilot/session-state/${SESSION}`;
const HISTORY = ".copilot/command-history-state.json";
const PLAN = "[[PLAN]] I want to create an implementation plan. Please:\n1. Analyze the codebase\n\nMy request: ";

function homeWith(files) {
  const HOME = scratchDir();
  writeFiles(HOME, files);
  return { HOME };
}

const history = (...commandHistory) => ({ [HISTORY]: JSON.stringify({ commandHistory }) });
const message = (content, delivery = "idle") => ({ type: "user.message", data: { content, delivery } });

test.each([
  { line: "Never use var.", prompt: "Never use var.", event: { text: "Never use var." } },
  { line: "/init", prompt: "Do not include obvious advice.", event: { text: "/init", source: "template" } },
  { line: "/plan Never use var.", prompt: `${PLAN}Never use var.`, event: { text: "Never use var." } },
  {
    prompt: 'The user explicitly invoked the "/ship" skill. Never rush.',
    event: { text: "/ship", source: "template" },
  },
  { prompt: "<system_notification>\nShell command has completed.\n</system_notification>" },
  { prompt: "You have not yet marked the task as complete using the task_complete tool. Never stop." },
])("of the prompt $prompt, only the user's part counts", ({ line, prompt, event }) => {
  const parsed = copilot.parse({ ...RECORDED.UserPromptSubmit, prompt }, homeWith(line ? history(line) : {}));
  expect(parsed && { text: parsed.text, source: parsed.source }).toEqual(event);
});

test("a command that was typed a while ago is not taken for this prompt", () => {
  const env = homeWith(history("/exit"));
  utimesSync(join(env.HOME, HISTORY), 0, 0);
  expect(copilot.parse(RECORDED.UserPromptSubmit, env)).not.toHaveProperty("source");
});

test.each([
  { run: "copilot -p", client: "github/cli", isUnattended: true },
  { run: "the terminal, by its variable", client: "github/cli", env: { COPILOT_LOADER_PID: "7" } },
  { run: "the terminal, by its history", client: "github/cli", files: history("Hello.") },
  { run: "an editor", client: "some-editor" },
])("whether a person is there: $run", ({ client, env, files, isUnattended = false }) => {
  const home = homeWith({ [`${FOLDER}/workspace.yaml`]: `id: 1\nclient_name: ${client}\n`, ...files });
  expect(copilot.isUnattended(RECORDED.UserPromptSubmit, { ...home, ...env })).toBe(isUnattended);
});

test("a subagent's hooks belong to its session, however deep it is, and it has no prompt or turn", () => {
  const nested = RECORDED["PostToolUse-nested-mcp"];
  const env = homeWith({ [`${FOLDER}/events.jsonl`]: jsonLines({ agentId: nested.parent_agent_id }) });
  expect(copilot.parse(nested, env)).toMatchObject({ session: SESSION, subagent: nested.agent_id, server: "wiki" });
  const { sessionId: session, agent_id: subagent } = RECORDED.SubagentStart;
  expect(copilot.parse(RECORDED.SubagentStart, env)).toMatchObject({ kind: "subagent-start", session, subagent });
  for (const name of ["UserPromptSubmit-subagent", "Stop-subagent"])
    expect(copilot.parse(RECORDED[name], env)).toBeUndefined();
});

test.each([
  { name: "PreToolUse-patch", event: { kind: "before-tool", writes: ["docs/tax.md"] } },
  { name: "PreToolUse-shell", tool_name: "powershell", event: { command: "npm test", shell: "powershell" } },
  { name: "PostToolUse-failed", event: { command: { failed: true, output: expect.not.stringContaining("shellId") } } },
  { name: "PostToolUse-background", event: { command: { failed: undefined } } },
  { name: "PostToolUse-late-output", event: { command: { failed: true, output: expect.stringContaining("Missing") } } },
  {
    name: "PostToolUseFailure",
    tool_name: "kedge-old-page",
    event: { outside: "kedge-old-page", server: "kedge-old" },
  },
  { name: "PostToolUse-read", tool_name: "WebFetch", event: { outside: "WebFetch" } },
])("$name is translated", ({ name, event, ...changed }) => {
  expect(copilot.parse({ ...RECORDED[name], ...changed }, homeWith({}))).toMatchObject(event);
});

test("what is typed in mid-turn is kept at the next tool call, and the user is told on a line of progress", () => {
  const box = createSandbox();
  const refusal = { kind: "denied-interactively-by-user", feedback: "Never leave scratch files here." };
  const earlier = [message("Hello."), message("Never use eval.", "steering")];
  const turn = [message("Go on."), message("Never use var.", "steering")];
  const log = jsonLines(...earlier, ...turn, { type: "permission.completed", data: { result: refusal } });
  writeFiles(box.home, { [`${FOLDER}/events.jsonl`]: log });
  const { stdout } = box.run(["hook", "copilot"], {
    input: JSON.stringify({ ...RECORDED["PostToolUse-read"], cwd: box.repo }),
  });
  expect(stdout.split("\n").map((line) => JSON.parse(line))).toEqual([
    { type: "progress", message: expect.stringContaining("Never use var.") },
    { additionalContext: expect.stringContaining("Kedge has kept") },
  ]);
  expect(
    box
      .json(["list"])
      .memories.map(({ body }) => body)
      .sort(),
  ).toEqual([refusal.feedback, "Never use var."]);
});

test("the end of a turn waits for the log to catch up", () => {
  const path = join(homeWith({ "events.jsonl": jsonLines(message("Hello.")) }).HOME, "events.jsonl");
  const fired = Date.now();
  const record = JSON.stringify({ type: "hook.start", data: { input: { timestamp: fired } } });
  spawn("sh", ["-c", 'sleep 0.1; echo "$0" >> "$1"', record, path]);
  copilot.awaitLog(path, { ...RECORDED.Stop, timestamp: new Date(fired).toISOString() });
  expect(readFileSync(path, "utf8")).toContain(record);
});

test("the end of a turn waits only where the log will be read or marked", () => {
  const box = createSandbox();
  const awaitLog = vi.spyOn(copilot, "awaitLog");
  onTestFinished(() => awaitLog.mockRestore());
  const waits = (cwd, env) => {
    awaitLog.mockClear();
    admit(inputOf(["copilot", "--home", box.kedgeHome], { HOME: box.home, ...env }, { ...RECORDED.Stop, cwd }));
    return awaitLog.mock.calls.length;
  };
  const other = box.makeRepo(join(box.root, "blog"));
  expect([waits(other), waits(box.repo), waits(box.root), waits(other, { KEDGE: "off" })]).toEqual([0, 1, 1, 1]);
  box.json(["uninstall"]);
  expect(waits(box.repo)).toBe(1);
});
