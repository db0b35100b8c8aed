// Plays a project's sessions to the hooks in order, and notes what each hook said.
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { claudeSteps } from "./claude-steps.js";
import { codexSteps } from "./codex-steps.js";
import { requestOf } from "./injected-text.js";
import { createScratchProject } from "./scratch-project.js";
import { requestId } from "./tasks.js";

const startStep = (source) => ({ event: { kind: "start", source }, hook: { hook_event_name: "SessionStart", source } });

/** `seen` has the records of earlier sessions, which a resumed one repeats. */
function stepsOf({ host, records }, seen) {
  const keys = records.map((record) => record.uuid ?? JSON.stringify(record));
  const all = (host === "codex" ? codexSteps : claudeSteps)(records);
  const steps = all.filter(({ at }) => !seen.has(keys[at]));
  for (const key of keys) seen.add(key);
  const isResumed = steps[0] !== all[0];
  // Codex has written its header by the first hook, and Claude Code nothing.
  const written = isResumed ? (steps[0]?.written ?? records.length) : Number(host === "codex");
  return [
    { ...startStep(isResumed ? "resume" : "startup"), written, branch: (steps[0] ?? all.at(-1))?.branch },
    ...steps,
    { event: { kind: "end" }, hook: { hook_event_name: "SessionEnd", reason: "other" }, written: records.length },
  ];
}

function environmentOf({ host, id, records }, repo) {
  if (host !== "claude") return {};
  const entrypoint = records.find((record) => record.entrypoint)?.entrypoint ?? "cli";
  return {
    CLAUDECODE: "1",
    CLAUDE_PROJECT_DIR: repo,
    CLAUDE_CODE_SESSION_ID: id,
    CLAUDE_CODE_ENTRYPOINT: entrypoint,
    ...(entrypoint === "sdk-cli" && { CLAUDE_CODE_SESSION_ATTENDED: "0" }),
  };
}

/** Stands in for the client of one session. */
function createClient(project, session) {
  const { host, id, root, records } = session;
  const { home, repo } = project;
  const env = environmentOf(session, repo);
  const transcript =
    host === "codex"
      ? join(home, ".codex", "sessions", "2026", "01", "01", `rollout-2026-01-01T00-00-00-${id}.jsonl`)
      : join(home, ".claude", "projects", repo.replace(/\W/g, "-"), `${id}.jsonl`);
  mkdirSync(dirname(transcript), { recursive: true });
  const wholeRoot = new RegExp(`${root.replace(/[^\w/]/g, "\\$&")}(?![\\w-])`, "g");
  const toScratch = (text) => text.replace(wholeRoot, repo);
  // The scratch folder's name is random, and would give a line another id in each run. It may have been cut short.
  const fromScratch = (text) => text?.replaceAll(repo, root).replace(/kedge-bench-\w*/g, "kedge-bench");
  let written = 0;

  function writeUpTo(count) {
    if (count <= written) return;
    const lines = records.slice(written, count).map((record) => `${JSON.stringify(record)}\n`);
    appendFileSync(transcript, toScratch(lines.join("")));
    written = count;
  }

  async function hook(fields, folder = root) {
    const cwd = `${folder}/`.startsWith(`${root}/`) ? join(repo, folder.slice(root.length)) : repo;
    mkdirSync(cwd, { recursive: true });
    const payload = {
      ...JSON.parse(toScratch(JSON.stringify(fields))),
      session_id: id,
      transcript_path: transcript,
      cwd,
    };
    const output = JSON.parse((await project.hook({ host, env, input: JSON.stringify(payload) })) || "{}");
    const context = fromScratch(output.hookSpecificOutput?.additionalContext);
    return { context, systemMessage: fromScratch(output.systemMessage) };
  }

  async function save({ quote, body }) {
    const input = { body, kind: "preference", quote: toScratch(quote) };
    const { content, isError } = await project.remember(session, env, input);
    const reply = content.map(({ text }) => text).join("\n");
    const tool_response = host === "codex" ? { content } : content;
    const call = {
      hook_event_name: "PostToolUse",
      tool_name: "mcp__kedge__remember",
      tool_input: input,
      tool_response,
    };
    return { kind: "save", quote, body, reply, isRefused: isError === true, ...(!isError && (await hook(call))) };
  }

  return { writeUpTo, hook, save };
}

async function playSession(project, session, steps, labels) {
  const client = createClient(project, session);
  const played = { name: session.name, id: session.id, host: session.host, root: session.root, events: [] };
  for (const { event, hook, at, written, branch, cwd } of steps) {
    played.events.push(event);
    if (!hook) continue;
    project.checkOut(branch);
    client.writeUpTo(written);
    Object.assign(event, await client.hook(hook, cwd));
    const answer = requestOf(event) && labels.get(requestId(played, played.events.length - 1));
    if (!answer?.quote) continue;
    // By the time that the model answers, the client has recorded what it was answering.
    client.writeUpTo(at + 1);
    played.events.push(await client.save(answer));
  }
  return played;
}

export async function replay(name, sessions, { labels, ...options }) {
  const project = createScratchProject(options);
  try {
    const seen = new Set();
    const played = [];
    for (const session of sessions) {
      played.push(await playSession(project, session, stepsOf(session, seen), labels));
    }
    const { host, root } = played.at(-1);
    const next = createClient(project, { host, root, id: "00000000-0000-4000-8000-000000000000", records: [] });
    const lastBriefing = { kind: "start", source: "startup", ...(await next.hook(startStep("startup").hook)) };
    const { memories } = project.json("list", "--all");
    const inbox = project.json("inbox").memories;
    return { project: name, sessions: played, lastBriefing, memories, inbox, errors: project.loggedErrors() };
  } finally {
    project.remove();
  }
}
