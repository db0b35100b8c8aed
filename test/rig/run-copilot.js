// Runs a scripted GitHub Copilot CLI session. See README.md.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runSession } from "./session.js";

const sessionId = randomUUID();

await runSession({
  name: "copilot",
  model: "scripted",
  env: ({ url, model }) => ({
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_MODEL: model,
    COPILOT_AUTO_UPDATE: "false",
    // It unpacks 235 MB into its cache, which would otherwise be done for every scratch home.
    XDG_CACHE_HOME: fileURLToPath(new URL("../clients/node_modules/.cache", import.meta.url)),
  }),
  args: (turn, _index, { extra }) => ["-p", turn.prompt, "--session-id", sessionId, "--allow-all-tools", ...extra],
  aside: (body) => JSON.stringify(body.messages.at(-1)).includes("create a detailed summary") && "Scripted summary",
  tools: {
    shell: (command) => ({ name: "bash", input: { command, description: "Scripted command" } }),
    read: (path, { repo }) => ({ name: "view", input: { path: join(repo, path) } }),
    edit: ({ path, from, to }, { repo }) => ({
      name: "edit",
      input: { path: join(repo, path), old_str: from, new_str: to },
    }),
    write: ({ path, text }, { repo }) => ({ name: "create", input: { path: join(repo, path), file_text: text } }),
    mcp: ({ server, tool, input }) => ({ name: `${server}-${tool}`, input }),
    subagent: ({ prompt }) => ({
      name: "task",
      input: { name: "scripted", description: "Scripted task", prompt, agent_type: "general-purpose", mode: "sync" },
    }),
  },
});
