import type { ClientProfile } from "../shared/profile.ts";

export const profile: ClientProfile = {
  displayName: "GitHub Copilot",
  program: "copilot",
  home: { path: ".copilot", variable: "COPILOT_HOME" },
  // The CLI sets the first mark, and VS Code the second.
  shell: { marks: ["COPILOT_CLI", "COPILOT_AGENT"], session: "COPILOT_AGENT_SESSION_ID" },
  instructions: {
    files: ["AGENTS.md", ".github/copilot-instructions.md"],
    folder: ".github",
    rules: {
      folder: ".github/instructions",
      extensions: ["instructions.md"],
      alwaysIf: /^applyTo:[ \t]*["']?\*\*(?:\/\*)?["']?\r?$/m,
    },
    atStart:
      /^(?:(?:AGENTS|CLAUDE|GEMINI)\.md$|\.github\/(?:copilot-instructions\.md$|instructions\/)|\.claude\/rules\/)/,
    later: /^(?:\.github\/instructions|\.claude\/rules)\//,
    followsImports: true,
  },
  hook: { beforeToolEvent: "PreToolUse", projectVariable: "COPILOT_PROJECT_DIR" },
  mcp: { sessionVariable: "COPILOT_AGENT_SESSION_ID" },
};
