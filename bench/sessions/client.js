// Stands in for the client of one session: writes its session log, and calls its hooks.
import { appendFileSync, existsSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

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

export function createClient(project, session) {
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

  const inScratch = (file) => resolve(repo, toScratch(file));
  const isInTree = (path) => `${path}/`.startsWith(`${repo}/`) && !path.includes("/.git/");

  /** Undefined for a file outside the project. */
  const exists = (file) => (isInTree(inScratch(file)) ? existsSync(inScratch(file)) : undefined);

  /** The data does not say what was written, so a new file is empty. */
  function create(file) {
    if (exists(file) !== false) return;
    const path = inScratch(file);
    let folder = dirname(path);
    while (!existsSync(folder)) folder = dirname(folder);
    // A link in the repository may lead out of it.
    if (!isInTree(realpathSync(folder))) return;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, "", { flag: "wx" });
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

  return { transcript, writeUpTo, exists, create, hook, save };
}
