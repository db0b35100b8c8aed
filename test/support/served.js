// The `served` project runs hook tests again, with each hook that a client can send to a server sent to a real one.
import { join } from "node:path";
import { parseObject } from "../../src/platform/json-object.ts";
import { KEDGE_BIN } from "./hub-process.js";
import { startServer } from "./pipes.js";
import { hookCall, keyOf } from "./server-hooks.js";

const servers = new Map();

/** A session's server keeps its variables, so each set of them has one. Only a few stay, to spare memory. */
function serverFor(args, options) {
  const name = JSON.stringify([args, options]);
  if (!servers.has(name)) {
    if (servers.size === 4) stopServers();
    servers.set(name, startServer([KEDGE_BIN, ...args], options));
  }
  return servers.get(name);
}

export function stopServers() {
  for (const server of servers.values()) server.stop();
  servers.clear();
}

/** What `kedge hook …` prints, by way of a server. Undefined where the client would run the command. */
export function answerInServer([command, client, ...flags], { cwd, env, input }) {
  if (process.env.KEDGE_TEST_ROUTE !== "server" || command !== "hook" || flags.length > 0) return undefined;
  const payload = parseObject(String(input));
  if (!payload) return undefined;
  if (client === "opencode") return serverFor(["hook", client, "--stay"], { cwd, env }).ask({ id: 1, payload }).output;
  // Other editors run Claude Code's hooks, but only those that are commands.
  if (["cursor_version", "timestamp", "hookEventName"].some((field) => field in payload)) return undefined;
  if (!hookCall(client, "any", payload)) return undefined;
  const params = hookCall(client, keyOf(join(env.HOME, ".kedge")), payload);
  const server = serverFor(["mcp", "--host", client], { cwd, env });
  return server.ask({ jsonrpc: "2.0", id: 1, method: "tools/call", params }).result.content[0].text;
}
