// Which clients `init` has send their prompt and tool hooks to the MCP server.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planInstall } from "../../src/setup/clients.ts";
import { IS_WINDOWS } from "../support/environment.js";
import { writeFiles } from "../support/sandbox.js";
import { createHome, SETTINGS, STATE } from "./home.js";

const FILES = { claude: SETTINGS, codex: ".codex/hooks.json" };
const typeIn = (home, client) => home.json(FILES[client]).hooks.PostToolUse[0].hooks[0].type;

function withProgram(home, client, script) {
  writeFiles(home.root, { [`bin/${client}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(home.root, "bin", client), 0o755);
  return { env: { PATH: join(home.root, "bin"), HOME: home.context.userHome } };
}

test.skipIf(IS_WINDOWS).each([
  { client: "claude", script: "echo '2.1.358 (Claude Code)'", type: "mcp_tool" },
  { client: "claude", script: "echo '2.10.0 (Claude Code)'", type: "mcp_tool" },
  { client: "claude", script: "echo '2.1.99 (Claude Code)'", type: "command" },
  { client: "claude", script: "exit 1", type: "command" },
  { client: "codex", script: "echo codex-cli 1.0.0-alpha.2", type: "mcp_tool" },
  { client: "codex", script: 'echo codex-cli 0.149.1; echo >"$CODEX_HOME/litter"', type: "command" },
])("$client that runs `$script` gets hooks of type $type, and leaves nothing behind", ({ client, script, type }) => {
  const home = createHome({}, [client]);
  home.install(withProgram(home, client, script));
  expect(typeIn(home, client)).toBe(type);
  expect(home.report(client).problems).toEqual([]);
  home.uninstall();
  expect(home.snapshot().names).toEqual([]);
});

test.each(["claude", "codex"])("%s's command hooks are sound until init upgrades them in place", (client) => {
  const home = createHome({}, [client]);
  home.install(withProgram(home, client, "echo 0.0.1"));
  const events = Object.keys(home.json(FILES[client]).hooks);
  expect(home.report(client).problems).toEqual([]);
  home.install();
  expect(typeIn(home, client)).toBe("mcp_tool");
  const groups = Object.values(home.json(FILES[client]).hooks);
  expect(groups.map((list) => list.flatMap(({ hooks }) => hooks).length)).toEqual(events.map(() => 1));
  expect(planInstall([client], home.context).clients[0].files).toEqual([]);
});

test("a server that the user has switched off gets no hooks", () => {
  const home = createHome({}, ["claude", "codex"]);
  home.install();
  home.edit(STATE, (state) =>
    Object.assign(state, { projects: { "/a": {}, "/b": { disabledMcpServers: ["kedge"] } } }),
  );
  writeFiles(home.context.userHome, { ".codex/config.toml": `${home.read(".codex/config.toml")}enabled = false\n` });
  home.install();
  expect([typeIn(home, "claude"), typeIn(home, "codex")]).toEqual(["command", "command"]);
});

test("the choice of commands lasts until it is taken back, and the key stays the same", () => {
  const home = createHome();
  home.install();
  const served = home.read(SETTINGS);
  planInstall(["claude"], home.context, true).apply();
  home.install();
  expect(home.read(SETTINGS)).not.toMatch(/mcp_tool|--with-server/);
  planInstall(["claude"], home.context, false).apply();
  expect(home.read(SETTINGS)).toBe(served);
});
