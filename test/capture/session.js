import { randomUUID } from "node:crypto";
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
export const opened = (file_path) => ({ name: "Read", input: { file_path }, output: "Text." });
/** The shell stays in the folder, and so do the records and hooks that follow. */
export const movedTo = (folder) => ({ ...ran(`cd ${folder}`), folder });
export const fetched = () => ({ name: "WebFetch", input: { url: "https://example.com" }, output: "A page." });
export const refused = (command, comment) => ({
  ...ran(
    command,
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, " +
      `the new_string was NOT written to the file). To tell you how to proceed, the user said:\n${comment}`,
  ),
  isError: true,
});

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
  let parentUuid = null;
  const link = () => {
    const links = { parentUuid, uuid: randomUUID() };
    parentUuid = links.uuid;
    return links;
  };
  const record = (type, content) => ({
    ...link(),
    type,
    message: { role: type, content },
    sessionId: id,
    cwd,
    gitBranch: "main",
    timestamp: now(),
  });
  const toolRecords = ({ name, input, output, isError, folder = cwd }, index) => {
    const call = record("assistant", [{ type: "tool_use", id: `call-${index}`, name, input }]);
    cwd = folder;
    return [
      call,
      record("user", [{ type: "tool_result", tool_use_id: `call-${index}`, content: output, is_error: isError }]),
    ];
  };
  const write = (asked, reply = "Done.", tools = []) =>
    appendRecords(path, [
      record("user", asked),
      ...tools.flatMap(toolRecords),
      record("assistant", [{ type: "text", text: reply }]),
    ]);
  const stop = () => stopHook(box, speaker, { cwd, env });
  const hook = (payload) => box.hook({ ...speaker, ...payload }, { cwd, env });
  return {
    path,
    write,
    stop,
    append: (...records) => appendRecords(path, records),
    hook,
    position: () => parentUuid,
    rewindTo(position) {
      parentUuid = position;
    },
    /** A whole turn, from its prompt hook, whose answer it returns. */
    say(asked, ...parts) {
      const answer = hook({ hook_event_name: "UserPromptSubmit", prompt: asked });
      write(asked, ...parts);
      stop();
      return answer;
    },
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

/** What a new session is told. */
export const briefingOf = (box, session_id = randomUUID(), env = {}) =>
  box.hook({ hook_event_name: "SessionStart", source: "startup", session_id }, { env }).context;

/** The rules that a context gives as instructions, outside the fence. */
export const rulesIn = (context) =>
  [...context.split("<kedge-memory>")[0].matchAll(/^- \[mem-\w+ rule[^\]]*\] (.*)/gm)].map(([, rule]) => rule);

/** What a hook showed the user. */
export const messageOf = ({ stdout }) => JSON.parse(stdout || "{}").systemMessage;
