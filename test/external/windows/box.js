// A Windows user's scratch profile and project. This runs in Windows Node, without vitest.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

/** Wine has no git, unless this variable names the folder of a `git.exe`. */
export const HAS_GIT = process.platform === "win32" || Boolean(process.env.KEDGE_WINDOWS_GIT);

/** libuv's flag for opening a file and sharing it with nobody, as a scanner may. */
const UNSHARED = 0x10000000;

export function write(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), content);
  }
}

export function filesHolding(folder, text) {
  const files = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => fs.readFileSync(file).includes(text));
}

export function createBox() {
  const program = resolve("node_modules/kedge/dist/kedge.cjs");
  const root = fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), "kedge-")));
  const [home, repo] = [join(root, "Zoë Müller"), join(root, "Zoë Müller", "My Shop")];
  const { SystemRoot, ComSpec, PATHEXT, KEDGE_WINDOWS_GIT } = process.env;
  const gitFolders =
    KEDGE_WINDOWS_GIT ?? process.env.PATH.split(";").filter((one) => fs.existsSync(join(one, "git.exe")));
  const Path = [join(root, "bin"), dirname(process.execPath), join(SystemRoot, "System32"), gitFolders]
    .flat()
    .join(";");
  // Only some shells set HOME, and it may be on a drive that is not connected.
  const env = { SystemRoot, ComSpec, PATHEXT, Path, TEMP: root, USERPROFILE: home, HOME: "Q:\\elsewhere" };
  const children = [];

  const run = (args, options = {}) =>
    spawnSync(process.execPath, [program, ...args], {
      cwd: repo,
      encoding: "utf8",
      ...options,
      env: { ...env, ...options.env },
    });

  const json = (args, { status = 0, ...options } = {}) => {
    const result = run(["--json", ...args], options);
    assert.ifError(result.error);
    assert.equal(result.status, status, `kedge ${args.join(" ")}: ${result.stdout}${result.stderr}`);
    return JSON.parse(result.stdout);
  };

  /** Starts a process that stays. `line` gives the next line that it prints. */
  const start = (args, options = {}) => {
    const stdio = ["pipe", "pipe", "ignore"];
    const child = spawn(process.execPath, [program, ...args], {
      cwd: repo,
      stdio,
      ...options,
      env: { ...env, ...options.env },
    });
    children.push(child);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { child, line: async () => (await lines.next()).value };
  };

  /** Starts the MCP server, and gives a function that calls one of its tools. */
  const mcp = async (host, options) => {
    const { child, line } = start(["mcp", "--host", host], options);
    const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    const ask = async (method, params) => send({ id: 1, method, params }) && JSON.stringify(JSON.parse(await line()));
    await ask("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: host, version: "1" },
    });
    send({ method: "notifications/initialized" });
    return (name, args) => ask("tools/call", { name, arguments: args });
  };

  const git = (...args) => {
    const line = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...args];
    const { status, stdout, stderr } = spawnSync("git", line, {
      cwd: repo,
      env: { ...env, HOME: home },
      encoding: "utf8",
    });
    assert.equal(status, 0, `git ${args.join(" ")}: ${stderr}`);
    return stdout.trim();
  };

  write(repo, { "src/Cart.js": "export function totalCents(items) {\r\n  return items.length;\r\n}\r\n" });
  return {
    ...{ root, home, repo, env, run, json, start, mcp, git },
    init: (options) => json(["init", "--host", "none"], options).store,
    hook: (host, payload, options) =>
      run(["hook", host], { cwd: home, input: JSON.stringify(payload), ...options }).stdout,
    /** Holds a file open until the result is called. */
    hold(file) {
      const fd = fs.openSync(file, fs.constants.O_RDONLY | UNSHARED);
      return () => fs.closeSync(fd);
    },
    async close() {
      const running = children.filter((child) => child.exitCode === null && child.kill());
      await Promise.all(running.map((child) => once(child, "exit")));
      // A hook may have left a refresh running, which holds its files.
      await fs.promises.rm(root, { recursive: true, maxRetries: 3 }).catch(() => {});
    },
  };
}
