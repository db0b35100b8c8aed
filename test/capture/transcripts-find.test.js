import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchDir, writeFiles } from "../support/sandbox.js";
import { jsonLines, readAll, readerOf } from "../support/transcripts.js";

const dashed = (path) => path.replace(/[^a-zA-Z0-9]/g, "-");

/** Each client's folder, the variable that moves it, and where it puts a session. */
const LAYOUTS = {
  claude: {
    folder: ".claude",
    variable: "CLAUDE_CONFIG_DIR",
    file: ({ id, cwd, timestamp, isSubagent }) => [
      `projects/${dashed(cwd)}/${isSubagent ? "first/subagents/" : ""}${id}.jsonl`,
      { type: "user", sessionId: id, cwd, timestamp, isSidechain: isSubagent, message: { content: "Hi" } },
    ],
  },
  codex: {
    folder: ".codex",
    variable: "CODEX_HOME",
    file: ({ id, cwd, timestamp, isSubagent }) => [
      `${id === "first" ? "archived_sessions" : "sessions/2026/12/25"}/rollout-${id}.jsonl`,
      { type: "session_meta", timestamp, payload: { id, cwd, thread_source: isSubagent ? "subagent" : "user" } },
    ],
  },
  gemini: {
    folder: ".gemini",
    variable: "GEMINI_CLI_HOME",
    file: ({ id, cwd, timestamp, isSubagent }) => [
      `tmp/${dashed(cwd)}/chats/${isSubagent ? "first/" : ""}session-${id}.jsonl`,
      { sessionId: id, projectHash: "0", startTime: timestamp, kind: isSubagent ? "subagent" : "main" },
    ],
  },
  cursor: {
    folder: ".cursor",
    variable: "CURSOR_DATA_DIR",
    file: ({ id, cwd, isSubagent }) => [
      `projects/${dashed(cwd).replace(/^-/, "").replaceAll("--", "-")}/agent-transcripts/${isSubagent ? "first/subagents" : id}/${id}.jsonl`,
      { role: "user", message: { content: "Hi" } },
    ],
  },
};

describe.each(Object.entries(LAYOUTS))("%s", (client, { folder, variable, file }) => {
  test.each(["home", "moved"])("finds this project's sessions and no others, in its %s folder", (place) => {
    const root = scratchDir();
    const sessions = [
      { id: "first", cwd: "shop" },
      { id: "below", cwd: "shop/web" },
      { id: "worktree", cwd: "trees/fix.1" },
      { id: "neighbour", cwd: "shop-admin" },
      { id: "subagent", cwd: "shop", isSubagent: true },
    ].map((session, day) => ({ ...session, cwd: join(root, session.cwd), timestamp: `2026-12-0${day + 1}` }));
    const own = join(root, place, folder);
    for (const session of sessions) {
      mkdirSync(session.cwd, { recursive: true });
      const [path, record] = file(session);
      writeFiles(own, { [path]: jsonLines(record) });
    }
    const projects = Object.fromEntries(sessions.map(({ cwd }) => [cwd, dashed(cwd)]));
    writeFiles(own, { "projects.json": JSON.stringify({ projects }) });

    const env = place === "moved" ? { [variable]: client === "gemini" ? join(root, place) : own } : {};
    const folders = [join(root, "shop"), join(root, "trees/fix.1")];
    const found = readerOf(client).find(folders, { userHome: join(root, "home"), env });
    const ids = found.map(({ session }) => session);
    // Cursor records no times, and these files were written at once.
    if (client === "cursor") expect(ids.sort()).toEqual(["below", "first", "worktree"]);
    else expect(ids).toEqual(["first", "below", "worktree"]);
    const below = found.find(({ session }) => session === "below");
    expect(readAll(client, below.path).facts.cwd).toBe(join(root, "shop/web"));
  });
});

test.each([...Object.keys(LAYOUTS), "opencode"])("%s: finds nothing where it has never run", (client) => {
  expect(readerOf(client).find(["/home/dev/shop"], { userHome: scratchDir(), env: {} })).toEqual([]);
});
