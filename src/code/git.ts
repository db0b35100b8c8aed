import { type SpawnSyncReturns, spawnSync } from "node:child_process";

const OUTPUT_BYTES = 1024 * 1024 * 1024;
const TIMEOUT_MS = 50_000;

/** Set inside git's own hooks, these would point our commands at another repository or index. */
export const REPOSITORY_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

function spawnGit(cwd: string, args: string[], input?: string, maxBuffer = OUTPUT_BYTES): SpawnSyncReturns<Buffer> {
  const env = {
    ...process.env,
    ...REPOSITORY_VARIABLES,
    // Paths are never patterns, looking must not take the index's lock, and a partial clone must not use the network.
    GIT_LITERAL_PATHSPECS: "1",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_LAZY_FETCH: "1",
    GIT_ALLOW_PROTOCOL: "",
  };
  const options = { cwd, env, input, maxBuffer, timeout: TIMEOUT_MS, windowsHide: true };
  return spawnSync("git", args, options);
}

/** Runs the user's git and returns what it printed, or undefined if it failed or is not installed. */
export function gitBytes(cwd: string, args: string[], input?: string): Buffer | undefined {
  const { status, stdout } = spawnGit(cwd, args, input);
  return status === 0 ? stdout : undefined;
}

export function git(cwd: string, args: string[], input?: string): string | undefined {
  return gitBytes(cwd, args, input)?.toString();
}

/** As much as git prints within about `maxBytes` and its time, for a history that may be of any size. */
export function gitUpTo(cwd: string, args: string[], maxBytes: number): string {
  return spawnGit(cwd, args, undefined, maxBytes).stdout?.toString() ?? "";
}

/** For commands run with -z, which is the only way that git prints every path as it is. */
export function gitList(cwd: string, args: string[], input?: string): string[] | undefined {
  return git(cwd, args, input)?.split("\0").filter(Boolean);
}

/** The files in the work tree that hold any of these words. Git exits with 1 when there are none. */
export function gitGrep(top: string, words: string[]): string[] | undefined {
  const { status, stdout } = spawnGit(
    top,
    ["grep", "-l", "-z", "-I", "-w", "-F", "--untracked", "-f", "-"],
    words.join("\n"),
  );
  return status === 0 || status === 1 ? stdout.toString().split("\0").filter(Boolean) : undefined;
}

/** The commit that `ref` names, if there is one. */
export function resolveCommit(top: string, ref: string): string | undefined {
  return git(top, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`])?.trim();
}

/** False also where either commit is not in this clone. */
export const isAncestor = (top: string, earlier: string, later: string): boolean =>
  git(top, ["merge-base", "--is-ancestor", earlier, later]) !== undefined;

export const isShallow = (top: string): boolean =>
  git(top, ["rev-parse", "--is-shallow-repository"])?.trim() === "true";
