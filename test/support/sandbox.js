import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { ifPresent } from "../../src/platform/durable.ts";
import { initOnce } from "./init.js";

export const KEDGE_BIN = fileURLToPath(new URL("../../dist/kedge.cjs", import.meta.url));

const NEVER_WOKEN = new Int32Array(new SharedArrayBuffer(4));

export function isRunning(pid) {
  // Without an init process to collect it, a process that has ended stays on as a zombie.
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

/**
 * Blocks until each refresh that a hook launched for a home under `dir` has ended, which takes a minute at most.
 * It goes by command lines, since a hook that is killed may not have noted its child's id.
 */
export function waitForRefreshes(dir) {
  const commands = () => execFileSync("ps", ["-Aww", "-o", "args="], { encoding: "utf8", maxBuffer: 1 << 28 });
  while (commands().includes(`refresh --background --home ${dir}`)) Atomics.wait(NEVER_WOKEN, 0, 0, 25);
}

/** A folder that lasts as long as the current test. */
export function scratchDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "kedge-test-")));
  onTestFinished(() => {
    waitForRefreshes(dir);
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  }, 70_000);
  return dir;
}

/** The state folder of a sandbox's store, or a file in it. */
export const inState = ({ kedgeHome, store }, name = "") => join(kedgeHome, "state", basename(store), name);

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}

/** Every file under `root`, as { relative path: bytes }. */
export function readFiles(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => join(entry.parentPath, entry.name));
  const files = paths.map((path) => [path.slice(root.length + 1), ifPresent(() => readFileSync(path))]);
  // A refresh that a hook launched may remove its side files between the listing and the read.
  return Object.fromEntries(files.filter(([, bytes]) => bytes));
}

/** The files under `root` whose name or bytes hold `text`. */
export function filesHolding(root, text) {
  const files = Object.entries(readFiles(root));
  return files.filter(([path, bytes]) => path.includes(text) || bytes.includes(text)).map(([path]) => path);
}

/** A scratch HOME and a git repository, with the built CLI run in a clean environment. */
export function createSandbox({ files = { "README.md": "# Shop\n" }, init = true } = {}) {
  const root = scratchDir();
  const home = join(root, "home");
  const repo = join(root, "shop");
  mkdirSync(home);
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, GIT_CONFIG_NOSYSTEM: "1" };

  const gitIn = (cwd, ...args) =>
    execFileSync("git", ["-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...args], {
      cwd,
      env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();

  const makeRepo = (dir, content = files) => {
    mkdirSync(dir, { recursive: true });
    writeFiles(dir, content);
    gitIn(dir, "init", "-q", "-b", "main");
    gitIn(dir, "add", ".");
    gitIn(dir, "commit", "-q", "--allow-empty", "-m", "Start");
    return dir;
  };

  const run = (args, { cwd = repo, env: extra, input, waits = args[0] === "hook" } = {}) => {
    const result = spawnSync(process.execPath, [KEDGE_BIN, ...args], {
      cwd,
      env: { ...env, ...extra },
      input,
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
  const store = init ? initOnce({ root, home, repo }, () => json(["init", "--host", "none"]).store) : undefined;
  const git = (...args) => gitIn(repo, ...args);
  return { root, home, kedgeHome: join(home, ".kedge"), repo, store, env, git, gitIn, makeRepo, run, json, hook };
}
