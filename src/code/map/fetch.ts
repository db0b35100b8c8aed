// The one place where Kedge's git uses the network.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Project } from "../../store/project.ts";
import { git, REPOSITORY_VARIABLES, resolveCommit } from "../git.ts";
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

export interface Upstream {
  remote: string;
  /** The remote's names for the integration branch, likeliest first. */
  refs: string[];
}

/** Unless one is configured it is the remote's default branch, which a runner's checkout may not even have. */
export function upstreamOf(project: Project, configured: string | null): Upstream | undefined {
  const remotes = git(project.top, ["remote"])?.split("\n").filter(Boolean) ?? [];
  const named = remotes.find((remote) => configured?.startsWith(`${remote}/`));
  if (named) return { remote: named, refs: [`refs/heads/${configured?.slice(named.length + 1)}`] };
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  if (!remote) return undefined;
  if (configured !== null) return { remote, refs: [`refs/heads/${configured}`] };
  const name = tipsOf(project, null)[0]?.branch.replace(/^origin\//, "") ?? "";
  // A bare repository's HEAD often names a branch that nobody has pushed.
  return { remote, refs: ["HEAD", ...(USUAL_NAMES.includes(name) ? [`refs/heads/${name}`] : [])] };
}

/** The branch's newest commit, or undefined if it could not be fetched by the deadline. */
export async function fetchHead(
  top: string,
  { remote, refs }: Upstream,
  deadline: number,
): Promise<string | undefined> {
  const env = { ...process.env, ...REPOSITORY_VARIABLES, ...NO_PROMPTS };
  for (const ref of refs) {
    const options = { cwd: top, env, timeout: Math.max(1, Math.ceil(deadline - Date.now())), windowsHide: true };
    const fetching = promisify(execFile)("git", ["fetch", ...QUIETLY, "--", remote, `+${ref}:${FETCHED}`], options);
    if (await fetching.catch(() => undefined)) return resolveCommit(top, FETCHED);
  }
  return undefined;
}
