// Node starts a program by copying its own process, which for a large test worker takes three times as long as git runs.
// So a worker's `spawnSync("git")` is passed on, unchanged, to a small process.
import childProcess from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { IS_WINDOWS } from "../../src/platform/os/system.ts";
import { startHelper } from "./pipes.js";

const SCRIPT = fileURLToPath(new URL("git-launcher-process.js", import.meta.url));

const { spawnSync } = childProcess;
let ask;

childProcess.spawnSync = (command, args, options = {}) => {
  // Windows copies no process, and has no such pipes.
  if (IS_WINDOWS || basename(command) !== "git") return spawnSync(command, args, options);
  ask ??= startHelper([SCRIPT], "ignore", "ignore");
  const { cwd = process.cwd(), env = process.env, encoding, ...rest } = options;
  const { status, signal, error, output } = ask({ command, args, options: { ...rest, cwd, env } });
  const decode = (text) => (encoding ? Buffer.from(text, "base64").toString(encoding) : Buffer.from(text, "base64"));
  const [stdout, stderr] = output.map((text) => (text === null ? null : decode(text)));
  return { status, signal, stdout, stderr, error: error && Object.assign(new Error(), error) };
};
syncBuiltinESMExports();
