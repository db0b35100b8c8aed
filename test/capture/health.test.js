import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prompt } from "../hooks/support.js";
import { createSandbox, writeFiles } from "../support/sandbox.js";
import { sample } from "../support/transcripts.js";
import { claudeSession, codexTurn, memoriesOf } from "./session.js";

/** The checks that fail. `status` and both exit codes must agree with them. */
function failing(box) {
  const { checks, exit_code } = box.json(["doctor"]);
  const ids = checks.filter(({ ok, level }) => !ok && level === "error").map(({ id }) => id);
  const expected = ids.length > 0 ? 1 : 0;
  expect([exit_code, box.json(["status"]).exit_code]).toEqual([expected, expected]);
  return ids;
}

test("red while turns run and nothing is read, and green once one is", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.hook(prompt("Tidy the cart"));
  expect(failing(box)).toEqual([]);
  session.hook(prompt("Tidy the checkout"));
  session.hook(prompt("Tidy the invoice"));
  expect(failing(box)).toEqual(["capture-running"]);
  session.turn("Tidy the invoice");
  expect(failing(box)).toEqual([]);
});

const SCRIPTED = { CLAUDE_CODE_SESSION_ATTENDED: "0" };

test.each([
  { runs: "scripts that keep no transcript", env: SCRIPTED, problems: [] },
  { runs: "scripts whose transcripts are empty", env: SCRIPTED, hasFile: true, problems: ["capture-running"] },
  { runs: "a person's sessions with no transcript", env: {}, problems: ["capture-running"] },
])("after three runs of $runs, the problems are $problems", ({ env, hasFile, problems }) => {
  const box = createSandbox();
  for (const id of ["a", "b", "c"]) {
    const session = claudeSession(box, id, { env });
    session.hook(prompt("Tidy the cart"));
    if (hasFile) session.append();
    session.stop();
  }
  expect(failing(box)).toEqual(problems);
});

test("red when a transcript is no longer understood, but not for new bookkeeping after the last turn", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  session.append({ type: "utterance", text: "Tidy the cart" });
  session.stop();
  expect(failing(box)).toEqual(["capture-format"]);
  session.turn("Tidy the invoice");
  session.append({ type: "farewell" });
  session.hook({ hook_event_name: "SessionEnd" });
  expect(failing(box)).toEqual([]);
});

test("red when only the replies are still understood", () => {
  const box = createSandbox();
  const session = claudeSession(box);
  for (const text of ["Tidy the cart", "Tidy the checkout", "Tidy the invoice"]) {
    session.hook(prompt(text));
    session.append({ type: "utterance", text }, { type: "assistant", message: { content: "Done." } });
    session.stop();
  }
  expect(failing(box)).toEqual(["capture-running"]);
});

test("red when the hook entries are gone, and green after init", () => {
  const box = createSandbox();
  box.json(["init", "--host", "claude"]);
  writeFileSync(join(box.home, ".claude/settings.json"), "{}");
  expect(failing(box)).toEqual(["client-entries"]);
  box.json(["init", "--host", "claude"]);
  expect(failing(box)).toEqual([]);
});

test("guardian sessions are counted as excluded, and raise no alarm", () => {
  const box = createSandbox();
  const meta = { source: { subagent: { other: "guardian" } } };
  for (const id of ["a", "b", "c"]) codexTurn(box, id, "Always answer in JSON.", "Understood.", meta);
  expect(memoriesOf(box)).toEqual([]);
  expect(box.json(["status"]).capture).toMatchObject([{ seen: 6, excluded: 6, kept: 0 }]);
  expect(failing(box)).toEqual([]);
});

test("red when the hooks' input is no longer understood", () => {
  const box = createSandbox();
  for (let turn = 0; turn < 3; turn++) box.hook({ hook_event_name: "Stop", session_id: undefined, thread: "a" });
  expect(failing(box)).toEqual(["capture-format"]);
  expect(box.json(["status"]).capture).toMatchObject([{ agent: "claude", failed: 3 }]);
  claudeSession(box).turn("Tidy the invoice");
  expect(failing(box)).toEqual([]);
});

test("red when a connected client has sessions in which no hook runs", () => {
  const box = createSandbox();
  const sessionNow = (id) => claudeSession(box, id, { now: () => new Date().toISOString() });
  const earlier = sessionNow("begun-before-init");
  earlier.write("Tidy the cart");
  box.json(["init", "--host", "claude"]);
  earlier.write("Tidy the checkout");
  expect(failing(box)).toEqual([]);
  sessionNow("first").write("Tidy the cart");
  expect(failing(box)).toEqual(["capture-running"]);

  sessionNow("heard").turn("Tidy the invoice");
  for (const id of ["a", "b"]) sessionNow(id).write("Tidy the cart");
  expect(failing(box)).toEqual([]);
  sessionNow("c").write("Tidy the cart");
  expect(failing(box)).toEqual(["capture-running"]);
});

test("a backfill does not hide that Codex skips the hooks", () => {
  const box = createSandbox();
  box.json(["init", "--host", "codex"]);
  utimesSync(join(box.home, ".codex/hooks.json"), 0, 0);
  const rollout = sample("codex", "shop.jsonl").replaceAll("/home/dev/shop", box.repo.replaceAll("\\", "/"));
  writeFiles(box.home, { ".codex/sessions/2026/01/31/rollout-shop.jsonl": rollout });
  expect(box.json(["import", "--from", "codex"]).sessions).toBe(1);
  expect(failing(box)).toEqual(["capture-running"]);
});

test.each([
  { sign: "its transcript's folder", folder: "workspaceStorage/1/GitHub.copilot-chat/transcripts", fields: {} },
  { sign: "the time in its payloads", folder: "chats", fields: { timestamp: "2026-01-05T09:00:00.000Z" } },
])("VS Code's agent, known by $sign, is not taken for a change in Claude Code's format", ({ folder, fields }) => {
  const box = createSandbox();
  const transcript_path = join(box.home, folder, "session-1.jsonl");
  writeFiles(box.home, { [`${folder}/session-1.jsonl`]: '{"type":"session.start"}\n{"type":"user.message"}\n' });
  for (const hook_event_name of ["UserPromptSubmit", "UserPromptSubmit", "UserPromptSubmit", "Stop"])
    box.hook({ hook_event_name, prompt: "Why is the total wrong?", transcript_path, ...fields });
  expect(box.run(["status"])).toMatchObject({ status: 0 });
});
