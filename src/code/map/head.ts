import type { Project } from "../../store/home/index.ts";
import { cannotRead, git, gitRefusal, isAncestor, resolveCommit } from "../git/git.ts";
import { listTree, readBlobs, type TreeEntry } from "../git/objects.ts";
import { gitChanges } from "../git/status.ts";
import { integrationTips, type ReadRef, refFiles, refTables, type Tip } from "./refs.ts";

/** Larger files are data or generated, whatever they say. */
const LARGEST_FILE_BYTES = 1024 * 1024;

/** The integration branch's newest commit. */
export interface Head extends Tip {
  committed_at: string;
  tree: Map<string, TreeEntry>;
  /** The text of these files. One that is too large, or not in this clone, is left out. */
  read(paths: string[]): Map<string, string>;
}

/** Reads git's files, unless refs are kept in binary tables. */
export function refsOf(top: string, commonDir: string): ReadRef {
  if (refTables(commonDir) === undefined) return refFiles(commonDir);
  return (name) => {
    const target = git(top, ["symbolic-ref", "--quiet", name]);
    return target ? `ref: ${target.trim()}` : resolveCommit(top, name);
  };
}

/** The local branch if it holds all that the remote one does. Otherwise the remote one, which is what others see. */
function newer(top: string, first: Tip, remote: Tip | undefined): Tip {
  if (!remote || remote.commit === first.commit) return first;
  return isAncestor(top, remote.commit, first.commit) ? first : remote;
}

export function tipsOf({ top, git: folders }: Project, configured: string | null): Tip[] {
  return folders ? integrationTips(refsOf(top, folders.commonDir), configured) : [];
}

/** The paths that the head has changed since a commit. Undefined if that cannot be told. */
export function changedAtHead(project: Project, configured: string | null, since: string): string[] | undefined {
  const [first, remote] = tipsOf(project, configured);
  const changes = first && gitChanges(project.top, since, newer(project.top, first, remote).commit);
  return changes && [...changes.keys()];
}

/** The integration branch's tip, or a sentence on why the project has none. */
export function findTip(project: Project, configured: string | null): Tip | string {
  const { top } = project;
  if (!project.git) return `${top} is not a git repository.`;
  const [first, remote] = tipsOf(project, configured);
  const refusal = first ? undefined : gitRefusal(top);
  if (refusal) throw refusal;
  if (!first && configured === null) return "The repository has no commits yet.";
  if (!first) return `There is no branch ${configured}. Fetch it, or change the setting integration_branch.`;
  return newer(top, first, remote);
}

/** As `findTip`, with the tip's files. */
export function findHead(project: Project, configured: string | null): Head | string {
  const tip = findTip(project, configured);
  return typeof tip === "string" ? tip : headAt(project.top, tip);
}

export function headAt(top: string, tip: Tip): Head {
  const tree = listTree(top, tip.commit);
  const seconds = /^committer .* (\d+) \S+$/m.exec(git(top, ["cat-file", "commit", tip.commit]) ?? "")?.[1];
  if (!tree || !seconds) cannotRead(top, tip.branch);
  const read = (paths: string[]): Map<string, string> => {
    const shaOf = (path: string): string => tree.get(path)?.sha ?? "";
    const blobs = readBlobs(top, paths.map(shaOf), LARGEST_FILE_BYTES);
    const texts = new Map<string, string>();
    for (const path of paths) {
      const blob = blobs.get(shaOf(path));
      if (blob) texts.set(path, new TextDecoder().decode(blob).replaceAll("\r\n", "\n"));
    }
    return texts;
  };
  return { ...tip, committed_at: new Date(Number(seconds) * 1000).toISOString(), tree, read };
}
