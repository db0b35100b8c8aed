// The one place where Kedge's git uses the network.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { killTree } from "../../platform/os/kill-tree.ts";
import { commandFor } from "../../platform/os/programs.ts";
import { IS_WINDOWS } from "../../platform/os/system.ts";
import type { Project } from "../../store/home/index.ts";
import { git, isShallow, REPOSITORY_VARIABLES, resolveCommit } from "../git/git.ts";
import { tipsOf } from "./head.ts";
import { USUAL_NAMES } from "./refs.ts";

/** A ref of our own, so that no branch of the user's moves, not even a remote-tracking one. */
const FETCHED = "refs/kedge/integration";
const QUIETLY = [
  "--quiet",
  "--no-tags",
  "--no-write-fetch-head",
  "--no-auto-gc",
  "--no-recurse-submodules",
  "--refmap=",
];
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: "0", GCM_INTERACTIVE: "never", SSH_ASKPASS_REQUIRE: "never" };
/** Where there are both, `origin` is a fork. */
const USUAL_REMOTES = ["upstream", "origin"];

interface Upstream {
  remote: string;
  /** The remote's names for the integration branch, likeliest first. */
  refs: string[];
}

/** A shallow or partial clone cannot tell code that was removed from code that it never had. */
export const isWholeClone = (top: string): boolean =>
  !isShallow(top) && !git(top, ["config", "--get-regexp", "^(remote\\..*\\.promisor|extensions\\.partialclone)$"]);

/** Unless one is configured it is the remote's default branch, which a runner's checkout may not even have. */
export function upstreamOf(project: Project, configured: string | null): Upstream | undefined {
  const remotes = git(project.top, ["remote"])?.split("\n").filter(Boolean) ?? [];
  const named = remotes.find((remote) => configured?.startsWith(`${remote}/`));
  if (named) return { remote: named, refs: [`refs/heads/${configured?.slice(named.length + 1)}`] };
  const remote = USUAL_REMOTES.find((name) => remotes.includes(name)) ?? remotes[0];
  if (!remote) return undefined;
  if (configured !== null) return { remote, refs: [`refs/heads/${configured}`] };
  const name = tipsOf(project, null)[0]?.branch.replace(/^origin\//, "") ?? "";
  // A bare repository's HEAD often names a branch that nobody has pushed.
  return { remote, refs: ["HEAD", ...(USUAL_NAMES.includes(name) ? [`refs/heads/${name}`] : [])] };
}

/**
 * The branch's newest commit, or undefined if it could not be fetched by the deadline. Detached, ssh has no terminal to
 * ask at and ends with git. A caller whose own group is going to be killed keeps them in that instead.
 * Windows has no groups, and a detached child there would lose its hidden console.
 */
export async function fetchHead(
  top: string,
  { remote, refs }: Upstream,
  { deadline, detached }: { deadline: number; detached: boolean },
): Promise<string | undefined> {
  const env = { ...process.env, ...REPOSITORY_VARIABLES, ...NO_PROMPTS };
  for (const ref of refs) {
    if (Date.now() >= deadline) break;
    const args = ["fetch", ...QUIETLY, "--", remote, `+${ref}:${FETCHED}`];
    const child = spawn(
      ...commandFor("git", args, { cwd: top, env, detached: detached && !IS_WINDOWS, stdio: "ignore" }),
    );
    const timer = setTimeout(
      () => (detached || IS_WINDOWS ? killTree(child.pid) : child.kill()),
      deadline - Date.now(),
    );
    const [code] = await once(child, "exit").finally(() => clearTimeout(timer));
    if (code === 0) return resolveCommit(top, FETCHED);
  }
  return undefined;
}
