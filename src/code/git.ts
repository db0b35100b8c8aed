import { spawnSync } from "node:child_process";

/** Runs the user's git and returns what it printed, or undefined if it failed or is not installed. */
export function git(cwd: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
  return status === 0 ? stdout : undefined;
}
