import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ifPresent } from "../../platform/durable.ts";
import { isInside } from "../../platform/os/paths.ts";
import { gitDirectories } from "./project.ts";

/** A project's top, and then the other work trees of its repository. Hooks ask, so it starts no process. */
export function workTrees(top: string): string[] {
  const { commonDir } = gitDirectories(top) ?? {};
  if (!commonDir) return [top];
  const folder = join(commonDir, "worktrees");
  const linked = (ifPresent(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const dotGit = ifPresent(() => readFileSync(join(folder, name, "gitdir"), "utf8"));
    return dotGit ? dirname(resolve(folder, name, dotGit.trim())) : [];
  });
  return [...new Set([top, ...(basename(commonDir) === ".git" ? [dirname(commonDir)] : []), ...linked])];
}

/** The innermost of the work trees that holds a path, since one may lie inside another. */
export const workTreeOf = (path: string, tops: string[]): string | undefined =>
  tops.filter((top) => isInside(top, path)).sort((a, b) => b.length - a.length)[0];
