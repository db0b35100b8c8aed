import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { pathMatcher } from "../../code/path-patterns.ts";
import type { Workspace } from "../../code/workspace.ts";
import type { Memory } from "../../model/schemas/memory.ts";
import type { GuardInput } from "../../model/schemas/rule.ts";
import { isInside, localPath } from "../../platform/os/paths.ts";

/** Agents give absolute paths, which as patterns from the project's top would fit nothing. Nor would backslashes. */
export const fromTop = (patterns: string[], top: string | undefined): string[] =>
  patterns.map((pattern) => {
    const path = localPath(pattern);
    const isFull = top && isInside(top, path) && path.length > top.length;
    return (isFull ? path.slice(top.length) : pattern).replaceAll(sep, "/");
  });

export function withPathsFromTop<Input extends { paths?: string[] | undefined; guard?: GuardInput | undefined }>(
  input: Input,
  { top }: Workspace,
): Input {
  const { paths, guard } = input;
  return {
    ...input,
    ...(paths && { paths: fromTop(paths, top) }),
    ...(guard?.paths && { guard: { ...guard, paths: fromTop(guard.paths, top) } }),
  };
}

/** The patterns that fit no file, which is how a mistyped one shows. Git does not list what it ignores, such as `dist/`. */
export function unmatchedPaths({ paths = [], guard }: Pick<Memory, "paths" | "guard">, workspace: Workspace): string[] {
  const { top } = workspace;
  const patterns = [...new Set([...paths, ...(guard?.paths ?? [])])];
  if (!top || patterns.length === 0 || workspace.gitRefusal) return [];
  const files = workspace.judgeOf().tree.paths();
  const isOnDisk = (pattern: string): boolean => existsSync(join(top, pattern.replace(/\/\*\*$/, "")));
  return patterns.filter((pattern) => !isOnDisk(pattern) && !files.some(pathMatcher(pattern)));
}

/** Whether a rule for these paths would reach no agent. */
export const fitsNoFile = (paths: string[], workspace: Workspace): boolean =>
  unmatchedPaths({ paths }, workspace).length === new Set(paths).size;
