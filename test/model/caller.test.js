import { expect, test } from "vitest";
import { agentsOfShell } from "../../src/clients/agent-shell.ts";

const IDE_TERMINAL = { CLAUDECODE: "1", CLAUDE_CODE_SSE_PORT: "41000", TERM_PROGRAM: "vscode" };
const OPENCODE_TERMINAL = { OPENCODE: "1", OPENCODE_PID: "7", AGENT: "1", OPENCODE_TERMINAL: "1" };
const CURSOR_TERMINAL = { CURSOR_TRACE_ID: "editor", CODEX_HOME: "/codex", GEMINI_API_KEY: "key" };
const TERMINALS = [{}, { CLAUDECODE: "1" }, IDE_TERMINAL, OPENCODE_TERMINAL, CURSOR_TERMINAL];

test.each(TERMINALS)("a terminal with %o is a person's", (env) => {
  expect(agentsOfShell(env)).toEqual([]);
});

test.each([
  [{ CLAUDECODE: "1", CLAUDE_CODE_CHILD_SESSION: "1", CLAUDE_CODE_SESSION_ID: "s" }, "claude", "s"],
  [{ CLAUDECODE: "1", CLAUDE_CODE_ENTRYPOINT: "cli" }, "claude"],
  [{ AI_AGENT: "claude-code_2-1-150_agent" }, "claude"],
  [{ CODEX_THREAD_ID: "thread" }, "codex", "thread"],
  [{ GEMINI_CLI: "1" }, "gemini"],
  [{ OPENCODE: "1", OPENCODE_SESSION_ID: "ses_1" }, "opencode", "ses_1"],
  [{ CURSOR_AGENT: "1" }, "cursor"],
  [{ COPILOT_CLI: "1" }, "copilot"],
  [{ COPILOT_AGENT: "1" }, "copilot"],
  [{ AI_AGENT: "github_copilot_vscode_agent" }, "copilot"],
  [{ AI_AGENT: "Devin@1.2" }, "devin"],
  [{ AI_AGENT: "owner" }, "agent"],
  [{ AI_AGENT: "助手" }, "agent"],
])("a shell with %o is %s's, in whatever terminal it was started", (env, agent, session) => {
  for (const terminal of TERMINALS) expect(agentsOfShell({ ...terminal, ...env })).toEqual([{ agent, session }]);
});

test("OpenCode's agent is known without Kedge's plugin", () => {
  expect(agentsOfShell({ OPENCODE: "1" })).toEqual([{ agent: "opencode" }]);
});

test("a client that was started by another keeps its own session", () => {
  const env = { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: "outer", CODEX_THREAD_ID: "inner" };
  expect(agentsOfShell(env)).toEqual([
    { agent: "codex", session: "inner" },
    { agent: "claude", session: "outer" },
  ]);
});
