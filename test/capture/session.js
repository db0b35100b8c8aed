import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";

let clock = Date.now() - 24 * 60 * 60 * 1000;
function nextTime() {
  clock += 1000;
  return new Date(clock).toISOString();
}

/** The parts of a turn, between its prompt and its reply. */
export const ran = (command, output = "ok") => ({ name: "Bash", input: { command }, output });
export const failed = (command, output) => ({ ...ran(command, `Exit code 1\n${output}`), isError: true });
export const edited = (file_path) => ({ name: "Edit", input: { file_path }, output: "Updated." });
export const fetched = () => ({ name: "WebFetch", input: { url: "https://example.com" }, output: "A page." });

export const MISSING_SCRIPT = 'npm error Missing script: "test"';
export const FIXING = [failed("npm test", MISSING_SCRIPT), ran("npm run test:unit")];

/** Ends a turn as a client does. Whatever happens, a stop hook is silent. */
function stopHook(box, payload, options) {
  expect(box.hook({ hook_event_name: "Stop", ...payload }, options)).toMatchObject({
    status: 0,
    stdout: "",
    stderr: "",
  });
}

function appendRecords(path, records) {
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
}

/** A Claude Code session, with its transcript where the client keeps it. */
export function claudeSession(box, id = "claude-1", { cwd = box.repo, env, now = nextTime } = {}) {
  const path = join(box.home, ".claude/projects", cwd.replace(/[^a-zA-Z0-9]/g, "-"), `${id}.jsonl`);
  const speaker = { session_id: id, transcript_path: path };
  const record = (type, content) => ({
    type,
    message: { role: type, content },
    sessionId: id,
    cwd,
    gitBranch: "main",
    timestamp: now(),
  });
  const toolRecords = ({ name, input, output, isError }, index) => [
    record("assistant", [{ type: "tool_use", id: `call-${index}`, name, input }]),
    record("user", [{ type: "tool_result", tool_use_id: `call-${index}`, content: output, is_error: isError }]),
  ];
  const write = (asked, reply = "Done.", tools = []) =>
    appendRecords(path, [
      record("user", asked),
      ...tools.flatMap(toolRecords),
      record("assistant", [{ type: "text", text: reply }]),
    ]);
  const stop = () => stopHook(box, speaker, { cwd, env });
  return {
    path,
    write,
    stop,
    append: (...records) => appendRecords(path, records),
    hook: (payload) => box.hook({ ...speaker, ...payload }, { cwd, env }),
    turn(...parts) {
      write(...parts);
      stop();
    },
  };
}

/** A Codex session of one turn, which has ended. */
export function codexTurn(box, id, asked, reply, meta = {}) {
  const path = join(box.home, ".codex/sessions/2026/01/31", `rollout-${id}.jsonl`);
  const record = (type, payload) => ({ timestamp: nextTime(), type, payload });
  appendRecords(path, [
    record("session_meta", { id, cwd: box.repo, source: "cli", originator: "codex-tui", ...meta }),
    record("event_msg", { type: "user_message", message: asked }),
    record("event_msg", { type: "agent_message", message: reply }),
  ]);
  stopHook(box, { session_id: id, transcript_path: path }, { host: "codex" });
}

/** Sends one of a Cursor session's hook events. */
export const cursorHook = (box, hook_event_name, fields) =>
  box.hook({ hook_event_name, conversation_id: "cursor-1", ...fields }, { host: "cursor" });

export const memoriesOf = (box, kind) => box.json(["list", ...(kind ? ["--kind", kind] : [])]).memories;
export const bodiesOf = (box, kind) => memoriesOf(box, kind).map(({ body }) => body);
