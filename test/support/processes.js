// What is running, for tests that wait for a process which is not their own child.
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { LIMITS } from "../../src/model/limits.ts";
import { ifPresent } from "../../src/platform/durable.ts";
import { parseObject } from "../../src/platform/json-object.ts";
import { sleep } from "../../src/platform/os/held-files.ts";
import { isAlive } from "../../src/platform/os/is-alive.ts";
import { IS_WINDOWS } from "../../src/platform/os/system.ts";

export function isRunning(pid) {
  if (IS_WINDOWS) return isAlive(Number(pid));
  // Without an init process to collect it, a process that has ended stays on as a zombie.
  return /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

/** Every process, as `{ pid, parent, line }`. Not on Windows. */
export function listProcesses() {
  const columns = ["-o", "pid=", "-o", "ppid=", "-o", "args="];
  const table = execFileSync("ps", ["-Aww", ...columns], { encoding: "utf8", maxBuffer: 1 << 28 });
  return [...table.matchAll(/^ *(\d+) +(\d+) (.*)/gm)].map(([, pid, parent, line]) => ({ pid, parent, line }));
}

/** This goes by command lines, since a hook that is killed may not have noted its child's id. */
const isListedAsRefreshing = (dirs) =>
  listProcesses().some(({ line }) => dirs.some((dir) => line.includes(`refresh --background --home ${dir}`)));

/** Windows has no quick way to list command lines, so there the hooks' own notes are read. */
function isNotedAsRefreshing(dirs) {
  const filesIn = (dir) =>
    (ifPresent(() => readdirSync(dir, { recursive: true })) ?? []).map((name) => join(dir, name));
  return dirs
    .flatMap(filesIn)
    .filter((file) => basename(file) === "refresh-launch.json")
    .map((file) => parseObject(ifPresent(() => readFileSync(file, "utf8")) ?? "") ?? {})
    .some(({ pid, at_ms }) => pid !== process.pid && Math.abs(Date.now() - at_ms) < LIMITS.refreshMs && isAlive(pid));
}

/** Blocks until each refresh that a hook launched for a home under one of `dirs` has ended, which takes a minute at most. */
export function waitForRefreshes(...dirs) {
  while (IS_WINDOWS ? isNotedAsRefreshing(dirs) : isListedAsRefreshing(dirs)) sleep(25);
}
