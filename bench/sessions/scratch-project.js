// A repository in a scratch home, with the ways in which a client and its user reach Kedge.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { networkEnv } from "../../test/support/network.js";
import { createWorkspace } from "../support/workspace.js";
import { oneProcess, processPerHook, promptsInServer } from "./hook-runners.js";
import { moveMain } from "./real-history.js";

const startEmpty = ({ git }) => git("commit", "-q", "--allow-empty", "-m", "Start");

/** `fill` gives the repository its first commits. */
export function createScratchProject({ kedge, fast, model, from }, fill = startEmpty) {
  const workspace = createWorkspace();
  const repo = workspace.project("project", { init: false });
  const git = (...args) => workspace.git(repo, ...args);
  const json = (...args) => JSON.parse(workspace.node([kedge, "--json", ...args], { cwd: repo }));
  fill({ repo, git, env: workspace.env });
  json("init", "--host", "none");
  if (model) workspace.node([kedge, "model", "install", ...(from ? ["--from", from] : [])], { env: networkEnv() });
  if (model && json("status").model.state !== "ready") throw new Error("The model could not be installed.");
  const options = { cwd: repo, env: workspace.env };
  const commands = (fast ? oneProcess : processPerHook)(kedge, options);
  const hooks = model ? promptsInServer(kedge, options, commands) : commands;
  const branches = new Set(["main"]);
  let current = "main";
  let head;

  return {
    home: workspace.root,
    repo,
    git,
    json,
    hook: hooks.call,

    /** A branch that is checked out afterwards starts at this commit. */
    moveMain(commit) {
      if (commit === head) return;
      moveMain({ git }, commit);
      current = "main";
      head = commit;
    },

    checkOut(branch) {
      if (!branch || branch === current) return;
      current = branch;
      git("checkout", "-q", "--detach");
      if (branch === "HEAD") return;
      // Git cannot hold both `fix` and `fix/tax`, so the real repository must have lost the earlier one.
      for (const other of branches) {
        if (!other.startsWith(`${branch}/`) && !branch.startsWith(`${other}/`)) continue;
        git("branch", "-D", other);
        branches.delete(other);
      }
      git("checkout", "-q", "-B", branch);
      branches.add(branch);
    },

    async remember({ host, id }, env, input) {
      const client = new Client({ name: "bench", version: "1" });
      const server = { command: process.execPath, args: [kedge, "mcp", "--host", host], cwd: repo };
      await client.connect(new StdioClientTransport({ ...server, env: { ...workspace.env, ...env } }));
      const _meta = host === "codex" ? { sessionId: id, threadId: id } : undefined;
      return client.callTool({ name: "remember", arguments: input, _meta }).finally(() => client.close());
    },

    /** Hooks fail open, so only the log tells a broken build from a quiet one. */
    loggedErrors() {
      const state = join(workspace.root, ".kedge", "state");
      const logs = existsSync(state) ? readdirSync(state, { recursive: true }).filter((f) => f.endsWith(".log")) : [];
      const lines = logs.flatMap((file) => readFileSync(join(state, file), "utf8").split("\n"));
      return lines.filter((line) => /\berror\b/i.test(line));
    },

    remove() {
      hooks.close();
      workspace.remove();
    },
  };
}
