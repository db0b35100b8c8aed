// Plays a project's sessions to the hooks in order, and notes what each hook said.
import { claudeSteps } from "./claude-steps.js";
import { createClient } from "./client.js";
import { codexSteps } from "./codex-steps.js";
import { requestOf } from "./injected-text.js";
import { borrowHistory, commitsBefore, moveMain } from "./real-history.js";
import { createScratchProject } from "./scratch-project.js";
import { requestId } from "./tasks.js";

const startStep = (source) => ({ event: { kind: "start", source }, hook: { hook_event_name: "SessionStart", source } });

/** `seen` has the records of earlier sessions, which a resumed one repeats. */
export function stepsOf({ host, records }, seen = new Set()) {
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

export async function playSession(project, session, steps, labels = new Map()) {
  const client = createClient(project, session);
  const played = { name: session.name, id: session.id, host: session.host, root: session.root, events: [] };
  for (const { event, hook, at, written, branch, cwd, reads, writes = [] } of steps) {
    played.events.push(event);
    if (!hook) continue;
    project.checkOut(branch);
    client.writeUpTo(written);
    for (const file of writes) client.create(file);
    if (reads) event.exists = client.exists(reads[0]);
    Object.assign(event, await client.hook(hook, cwd));
    const answer = requestOf(event) && labels.get(requestId(played, played.events.length - 1));
    if (!answer?.quote) continue;
    // By the time that the model answers, the client has recorded what it was answering.
    client.writeUpTo(at + 1);
    played.events.push(await client.save(answer));
  }
  return played;
}

/** The time of the first record that is the session's own. */
function startOf({ records }, steps) {
  const dated =
    records.slice(steps[0].written).find(({ timestamp }) => timestamp) ?? records.findLast((r) => r.timestamp);
  return Date.parse(dated.timestamp);
}

/** An empty repository has none of the code, so nothing could be anchored to a file. */
const withoutFileHooks = (step) => (step.event.kind === "file" ? { event: step.event } : step);

/** With a `clone`, each session finds the repository as it was when the session began. */
export async function replay(name, sessions, { labels, clone, onProgress, ...options }) {
  const seen = new Set();
  const steps = sessions
    .map((session) => stepsOf(session, seen))
    .map((all) => (clone ? all : all.map(withoutFileHooks)));
  let commits;
  const startAtFirstSession = (place) => {
    const times = sessions.map((session, index) => startOf(session, steps[index]));
    commits = commitsBefore(borrowHistory(place, clone), times);
    moveMain(place, commits[0]);
  };
  const project = createScratchProject(options, clone && startAtFirstSession);
  try {
    // The first refresh may need longer than a background one is given. The start hooks launch the later ones.
    if (clone) project.json("refresh");
    const played = [];
    for (const [index, session] of sessions.entries()) {
      if (clone) project.moveMain(commits[index]);
      played.push({ ...(await playSession(project, session, steps[index], labels)), commit: commits?.[index] });
      onProgress(played.length);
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
