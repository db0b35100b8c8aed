// The entries that `init` writes on Windows, run by real PowerShell in the way that each client wraps them.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { findOnPath } from "../../src/platform/os/programs.ts";
import { planInstall, planUninstall } from "../../src/setup/clients.ts";
import { tryClients } from "../../src/setup/inspect.ts";
import { launcherFor } from "../../src/setup/start-script.ts";
import { createSandbox, KEDGE_BIN, readFiles, waitForRefreshes, writeFiles } from "../support/sandbox.js";

const PWSH = findOnPath("pwsh", process.env);
const RULE = "Never round prices.";

/** Node and Kedge are in a folder with this name, and Kedge's home is not the usual one. */
function connect(folder, clients) {
  const box = createSandbox({ init: false });
  const [node, script, kedgeHome] = ["node", "kedge.cjs", "home"].map((name) => join(box.root, folder, name));
  const named = { env: { KEDGE_HOME: kedgeHome } };
  box.json(["init", "--host", "none"], named);
  box.json(["remember", RULE, "--kind", "preference"], named);
  mkdirSync(dirname(node), { recursive: true });
  symlinkSync(process.execPath, node);
  symlinkSync(KEDGE_BIN, script);
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
  const env = { ...box.env, ...quiet, PATH: `${box.env.PATH}:${dirname(PWSH)}` };
  const places = { userHome: box.home, kedgeHome, env };
  const context = { ...places, launcher: launcherFor({ node, script }, places, true) };
  planInstall(clients, context).apply();
  const hooksIn = (file) => JSON.parse(readFileSync(join(box.home, file), "utf8")).hooks;
  const run = (line, input = "") =>
    new Promise((done, fail) => {
      const args = ["-NoProfile", "-NonInteractive", "-Command", line];
      const child = execFile(PWSH, args, { cwd: box.repo, env }, (error, out) => (error ? fail(error) : done(out)));
      child.stdin.end(input);
    }).finally(() => waitForRefreshes(box.root));
  return { ...box, context, hooksIn, run };
}

test.each(["Program Files (x86)", "O'Neil’s 记忆 & co; #1", "$env `n %PATH%"])(
  "from a folder named %j",
  async (folder) => {
    const { hooksIn, run, repo, root } = connect(folder, ["codex", "gemini", "cursor"]);
    const start = (session_id) => JSON.stringify({ hook_event_name: "SessionStart", session_id, cwd: repo });

    expect(await run(hooksIn(".codex/hooks.json").SessionStart[0].hooks[0].commandWindows, start("a"))).toContain(RULE);

    const gemini = hooksIn(".gemini/settings.json").SessionStart[0].hooks[0].command;
    expect(await run(`${gemini}; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }`, start("b"))).toContain(RULE);

    const payload = { hook_event_name: "sessionStart", conversation_id: "c", workspace_roots: [repo] };
    writeFiles(root, { "payload.json": JSON.stringify(payload) });
    const cursor = hooksIn(".cursor/hooks.json").sessionStart[0].command;
    expect(await run(`Get-Content '${root}/payload.json' -Raw | & { $input | ${cursor} }`)).toContain(RULE);
  },
);

test("status tries each line in PowerShell, so a POSIX line fails; init replaces it, and uninstall removes that", async () => {
  const clients = ["claude", "gemini"];
  const { context, hooksIn, home } = connect("Program Files", clients);
  const ran = async () => (await tryClients(context)).flatMap(({ name, hooks_ran }) => (hooks_ran ? name : []));
  const { program, script } = context.launcher;
  expect(hooksIn(".claude/settings.json").Stop[0].hooks[0]).toMatchObject({ command: program, args: { 0: script } });

  planInstall(["gemini"], { ...context, launcher: { ...context.launcher, isWindows: false } }).apply();
  expect(await ran()).toEqual(["claude"]);
  planInstall(clients, context).apply();
  expect(await ran()).toEqual(clients);
  expect(hooksIn(".gemini/settings.json").SessionStart).toHaveLength(1);
  planUninstall(context).apply();
  expect(Object.keys(readFiles(home)).filter((name) => /^\.(claude|gemini)/.test(name))).toEqual([]);
});

test("Copilot's line is tried by status, and succeeds once Node has gone, since a failure would refuse the tool", async () => {
  const { context, hooksIn, run, repo } = connect("Program Files", ["copilot"]);
  const [{ command }] = hooksIn(".copilot/hooks/kedge.json").PreToolUse;
  const start = JSON.stringify({ hook_event_name: "SessionStart", session_id: "a", cwd: repo });
  expect(await run(command, start)).toContain(RULE);
  expect(await tryClients(context)).toContainEqual(expect.objectContaining({ name: "copilot", hooks_ran: true }));
  rmSync(context.launcher.program);
  expect(await run(command)).toBe("");
});
