// Finds the commit whose published memories are served. Hooks ask, so it reads git's files where it can.
import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { PUBLISHED_FOLDER } from "../../model/published.ts";
import { isInside, localPath } from "../../platform/os/paths.ts";
import { type Project, realPath } from "../../store/home/index.ts";
import { type Remote, remotesIn } from "../git/remote-config.ts";
import { refsOf } from "../map/head.ts";
import { refTables, type Tip, USUAL_NAMES } from "../map/refs.ts";
import { isSha } from "../tree/changes.ts";

const SETTING = "Fetch it, or name it with `kedge config integration_branch NAME`.";

/** A repository may be the user's home folder, where .kedge is Kedge's own home and holds every private memory. */
export const isKedgeHome = (top: string, home: string): boolean =>
  isInside(join(top, PUBLISHED_FOLDER), realPath(home));

/** Origin, or else the first remote. */
function remoteOf(commonDir: string): Remote | undefined {
  const remotes = remotesIn(commonDir);
  return remotes.find(({ name }) => name === "origin") ?? remotes[0];
}

/** The default branch of another person's work tree is merely the one that they had checked out. */
const isWorkTree = (path: string): boolean =>
  isAbsolute(path) && (basename(path) === ".git" || existsSync(join(path, ".git")));

/**
 * The remote's integration branch, or a sentence on why there is none. Unlike the code map, this never makes do with
 * what is checked out, which nobody may have reviewed.
 */
export function publishedTip({ top, git }: Project, configured: string | null): Tip | string {
  if (!git) return "This is not a git repository.";
  const read = refsOf(top, git.commonDir);
  const remote = remoteOf(git.commonDir);
  const [prefix, owner] = remote === undefined ? ["refs/heads/", ""] : ["refs/remotes/", `${remote.name}/`];
  const itsDefault = (): string[] =>
    /^ref: refs\/remotes\/(.+)/.exec(read(`${prefix}${owner}HEAD`) ?? "")?.slice(1) ?? [];
  const usual = USUAL_NAMES.map((name) => owner + name);
  const branches =
    configured !== null
      ? [owner + configured, configured]
      : isWorkTree(localPath(remote?.url ?? ""))
        ? usual
        : [...itsDefault(), ...usual];
  for (const branch of branches) {
    const commit = read(prefix + branch);
    if (isSha(commit)) return { branch, commit };
  }
  return `This clone has no branch ${owner}${configured ?? "main"} to read them from. ${SETTING}`;
}

/** Changes whenever that tip may have. Reading refs from binary tables would take git. */
export function publishedMark(project: Project, configured: string | null): string {
  const tables = project.git && refTables(project.git.commonDir);
  return JSON.stringify([configured, tables ?? publishedTip(project, configured)]);
}
