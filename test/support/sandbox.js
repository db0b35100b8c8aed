import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { ifPresent } from "../../src/platform/durable.ts";
import { IS_WINDOWS } from "../../src/platform/os/system.ts";
import { cleanEnv } from "./environment.js";
import { initOnce } from "./init.js";
import { isRunning, waitForRefreshes } from "./processes.js";
import { runInResident } from "./resident.js";
import { answerInServer, stopServers } from "./served.js";
import { takeSnapshot, writeSnapshot } from "./snapshot.js";

export const KEDGE_BIN = fileURLToPath(new URL("../../dist/kedge.cjs", import.meta.url));

export { isRunning, waitForRefreshes };

const scratchDirs = [];

/** A folder that lasts until the last test of the file has ended. */
export function scratchDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "kedge-test-")));
  scratchDirs.push(dir);
  return dir;
}

export function removeScratchDirs() {
  stopServers();
  if (scratchDirs.length === 0) return;
  waitForRefreshes(...scratchDirs);
  const dirs = scratchDirs.splice(0);
  // On Windows, scratch-root.js removes them.
  if (!IS_WINDOWS) execFileSync("rm", ["-rf", ...dirs]);
}

/** The state folder of a sandbox's store, or a file in it. */
export const inState = ({ kedgeHome, store }, name = "") => join(kedgeHome, "state", basename(store), name);

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** Every file under `root`, as { relative path: bytes }, with `/` in the paths on every system. */
export function readFiles(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  const files = paths.map((path) => [
    path.slice(root.length + 1).replaceAll(sep, "/"),
    ifPresent(() => readFileSync(path)),
  ]);
  // A refresh that a hook launched may remove its side files between the listing and the read.
  return Object.fromEntries(files.filter(([, bytes]) => bytes));
}

/** The files under `root` whose name or bytes hold `text`. */
export function filesHolding(root, text) {
  const files = Object.entries(readFiles(root));
  return files.filter(([path, bytes]) => path.includes(text) || bytes.includes(text)).map(([path]) => path);
}

/** The `.git` of each set of files that has been committed. Copying one takes a tenth of the time that git does. */
const repositories = new Map();
const isGitFile = (name) => /^\.git([\\/]|$)/.test(name) && !name.endsWith(".sample");

/** These commands handle signals or go by the age of their process, and Node reads these variables only as it starts. */
const needsProcess = (args, env) =>
  // The resident process is reached by named pipes.
  IS_WINDOWS ||
  args.some((arg) => ["run", "settle", "mcp", "ui", "serve"].includes(arg)) ||
  Object.keys(env).some((name) => /^(NODE_|SUDO_|TZ$)/.test(name));

/**
 * A scratch HOME and a git repository, with the built CLI run in a clean environment.
 * Commands and hooks run in a resident process. `spawns`, here or in one call, gives each a process of its own:
 * it is `true`, or the name of the one command that needs it.
 */
export function createSandbox({ files = { "README.md": "# Shop\n" }, init = true, spawns: alwaysSpawns } = {}) {
  const root = scratchDir();
  const home = join(root, "home");
  const repo = join(root, "shop");
  mkdirSync(home);
  const env = cleanEnv(home);

  const gitIn = (cwd, ...args) => {
    const line = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...args];
    const { status, stdout, stderr, error } = spawnSync("git", line, { cwd, env, encoding: "utf8" });
    if (status !== 0) throw error ?? new Error(`git ${args.join(" ")} failed: ${stderr}`);
    return stdout.trim();
  };

  const makeRepo = (dir, content = files) => {
    const isNew = mkdirSync(dir, { recursive: true }) !== undefined;
    writeFiles(dir, content);
    const key = JSON.stringify(content);
    if (isNew && repositories.has(key)) {
      writeSnapshot(dir, repositories.get(key));
      return dir;
    }
    gitIn(dir, "init", "-q", "-b", "main");
    gitIn(dir, "add", ".");
    gitIn(dir, "commit", "-q", "--allow-empty", "-m", "Start");
    if (isNew) repositories.set(key, takeSnapshot(dir, isGitFile));
    return dir;
  };

  const run = (args, { cwd = repo, env: extra, input, spawns = alwaysSpawns, waits = args[0] === "hook" } = {}) => {
    const options = { cwd, env: { ...env, ...extra }, input };
    const served = spawns ? undefined : answerInServer(args, options);
    if (served !== undefined) {
      waitForRefreshes(root);
      return { status: 0, signal: null, stdout: served, stderr: "" };
    }
    if (![true, args[0]].includes(spawns) && !needsProcess(args, options.env)) return runInResident(args, options);
    const result = spawnSync(process.execPath, [KEDGE_BIN, ...args], {
      ...options,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    // A hook's refresh would otherwise race the rest of the test.
    if (waits) waitForRefreshes(root);
    return result;
  };

  const json = (args, options) => JSON.parse(run(["--json", ...args], options).stdout);

  /** Sends one payload to a hook; `context` is what the model would be given. */
  const hook = (payload, { host = "claude", ...options } = {}) => {
    const input = JSON.stringify({ session_id: "session-1", cwd: options.cwd ?? repo, ...payload });
    const result = run(["hook", host], { ...options, input });
    const output = result.stdout ? JSON.parse(result.stdout) : {};
    return { ...result, context: output.hookSpecificOutput?.additionalContext ?? "" };
  };

  makeRepo(repo);
  const store = init
    ? initOnce({ root, home }, () => json(["init", "--host", "none"], { spawns: true }).store)
    : undefined;
  const git = (...args) => gitIn(repo, ...args);
  return { root, home, kedgeHome: join(home, ".kedge"), repo, store, env, git, gitIn, makeRepo, run, json, hook };
}
