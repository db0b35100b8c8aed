// Turns chats into past sessions, and asks a task in a new one.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createClient } from "../sessions/client.js";
import { playSession, stepsOf } from "../sessions/replay.js";
import { shuffled } from "./shuffle.js";

const ROOT = "/home/dev/project";
const DAY_MS = 86_400_000;
const TURN_MS = 60_000;
/** A refresh reads at most 100 sessions. */
const DECOYS_A_REFRESH = 70;
const END = { hook_event_name: "SessionEnd", reason: "other" };

const uuidOf = (name) =>
  createHash("sha256")
    .update(name)
    .digest("hex")
    .replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");

function claudeSession(name, messages, startMs) {
  const id = uuidOf(name);
  const records = messages.map((message, index) => ({
    type: message.role,
    message,
    sessionId: id,
    uuid: uuidOf(`${name} ${index}`),
    parentUuid: index > 0 ? uuidOf(`${name} ${index - 1}`) : null,
    timestamp: new Date(startMs + index * TURN_MS).toISOString(),
    cwd: ROOT,
    gitBranch: "main",
  }));
  return { name, id, host: "claude", root: ROOT, records };
}

function codexSession(name, prompt) {
  const id = uuidOf(name);
  const timestamp = new Date().toISOString();
  const records = [
    { timestamp, type: "session_meta", payload: { id, cwd: ROOT, source: "cli", git: { branch: "main" } } },
    { timestamp, type: "event_msg", payload: { type: "user_message", message: prompt } },
  ];
  return { name, id, host: "codex", root: ROOT, records };
}

const messageOf = ({ role, text }) => ({ role, content: role === "user" ? text : [{ type: "text", text }] });

/** A task's chats keep their own order. A decoy comes last, since the briefing tells where the last session ended. */
function inOrder(tasks, decoys, seed) {
  const others = decoys.map(({ turns }, index) => ({ name: `decoy ${index}`, queue: [turns], isDecoy: true }));
  const chats = tasks.flatMap(({ id, chats }) => {
    const queue = [...chats];
    return chats.map((_, index) => ({ name: `${id} ${index}`, queue }));
  });
  const places = [...shuffled([...chats, ...others.slice(1)], seed, ({ name }) => name), ...others.slice(0, 1)];
  return places.map(({ queue, ...chat }) => ({ ...chat, turns: queue.shift() }));
}

/**
 * One a day, up to yesterday. Capturing each turn of each decoy in a hook of its own would take minutes. So a decoy
 * makes itself known by its first prompt, a refresh captures many at once, and then they end. No session gets a start
 * hook, which would launch a refresh each time.
 */
export async function playChats(project, tasks, decoys, seed) {
  const chats = inOrder(tasks, decoys, seed);
  const open = [];
  for (const [index, { name, turns, isDecoy }] of chats.entries()) {
    const session = claudeSession(name, turns.map(messageOf), Date.now() - (chats.length - index) * DAY_MS);
    const [, first, ...rest] = stepsOf(session);
    await playSession(project, session, isDecoy ? [{ ...first, written: turns.length }] : [first, ...rest]);
    if (isDecoy) open.push(session);
    if (open.length < DECOYS_A_REFRESH && index < chats.length - 1) continue;
    project.json("refresh");
    for (const each of open.splice(0)) await createClient(project, each).hook(END);
  }
}

/** What the hooks add at the start, for the bug report, and when the module is read. */
export async function ask(project, { id, bug_report: prompt, module }, host) {
  const name = `${id} as ${host}`;
  const session =
    host === "codex"
      ? codexSession(name, prompt)
      : claudeSession(name, [{ role: "user", content: prompt }], Date.now());
  const read =
    host === "codex"
      ? { tool_name: "Bash", tool_input: { command: `sed -n '1,200p' ${module}` }, tool_response: "" }
      : { tool_name: "Read", tool_input: { file_path: `${ROOT}/${module}` }, tool_response: {} };
  const client = createClient(project, session);
  const said = async (payload) => (await client.hook(payload)).context ?? "";
  client.writeUpTo(session.records.length - 1);
  const briefing = await said({ hook_event_name: "SessionStart", source: "startup" });
  const onPrompt = await said({ hook_event_name: "UserPromptSubmit", prompt });
  client.writeUpTo(session.records.length);
  const onFile = await said({ hook_event_name: "PostToolUse", tool_use_id: "read", ...read });
  // With its log emptied, the session leaves no memory for a later task to find.
  writeFileSync(client.transcript, "");
  await client.hook(END);
  return { briefing, prompt: onPrompt, file: onFile };
}
