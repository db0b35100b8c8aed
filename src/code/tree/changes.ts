import { gitList } from "../git/git.ts";
import type { Changes } from "./tree.ts";

/** Anchors may come from elsewhere, so a commit is checked before it goes on git's command line. */
export const isSha = (text: string | undefined): text is string => /^[0-9a-f]{40,64}$/.test(text ?? "");

/** What differs from `commit`: in the commit `to`, or else in the work tree, leaving out untracked files. */
export function diffFrom(top: string, commit: string, to?: string): Changes | undefined {
  const args = ["diff", "--name-status", "-z", "--no-renames", "--no-ext-diff", commit, ...(to ? [to] : []), "--"];
  const fields = isSha(commit) ? gitList(top, args) : undefined;
  if (!fields) return undefined;
  const paths = (wanted: (status: string) => boolean): string[] =>
    fields.filter((_, index) => index % 2 === 1 && wanted(fields[index - 1] ?? ""));
  return { changed: paths((status) => status !== "D"), added: new Set(paths((status) => status === "A")) };
}
