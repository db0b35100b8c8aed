import { gitChanges } from "../git/status.ts";
import type { Changes } from "./tree.ts";

/** Anchors may come from elsewhere, so a commit is checked before it goes on git's command line. */
export const isSha = (text: string | undefined): text is string => /^[0-9a-f]{40,64}$/.test(text ?? "");

/** What differs from `commit`: in the commit `to`, or else in the work tree, leaving out untracked files. */
export function diffFrom(top: string, commit: string, to?: string): Changes | undefined {
  const changes = isSha(commit) ? gitChanges(top, commit, to) : undefined;
  if (!changes) return undefined;
  const changed = [...changes.keys()].filter((path) => changes.get(path) !== "deleted");
  return { changed, added: new Set(changed.filter((path) => changes.get(path) === "added")) };
}
