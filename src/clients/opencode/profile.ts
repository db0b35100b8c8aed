import type { ClientProfile } from "../shared/profile.ts";

export const profile: ClientProfile = {
  displayName: "OpenCode",
  program: "opencode",
  home: { path: ".config/opencode", parentVariable: "XDG_CONFIG_HOME" },
  shell: {
    // An OpenCode that is started in another's terminal inherits OPENCODE_TERMINAL, so Kedge's plugin sets the mark.
    marks: ["OPENCODE_SESSION_ID"],
    session: "OPENCODE_SESSION_ID",
    isAgent: (env) => env.OPENCODE && !env.OPENCODE_TERMINAL,
  },
  instructions: {
    files: ["AGENTS.md"],
    atStart: /^AGENTS\.md$/,
    fallback: { without: ["AGENTS.md"], atStart: /^CLAUDE\.md$/ },
    later: /\/AGENTS\.md$/,
  },
  hook: { eventField: "hook" },
};
