import { join } from "node:path";
import { readIfPresent } from "../ledger/durable.ts";
import type { Project } from "../store/project.ts";
import { git } from "./git.ts";

/** What the HEAD file names where refs are kept in binary tables (reftable). No real branch can have this name. */
export const REFTABLE_BRANCH = ".invalid";

const branchIn = (ref = ""): string => /^(?:ref: )?refs\/heads\/(.+)/.exec(ref)?.[1] ?? "";

/** The branch that is checked out. Empty on a detached head, or without git. Only with reftable does it start git. */
export function currentBranch({ top, git: folders }: Project): string {
  const named = branchIn(folders && readIfPresent(join(folders.dir, "HEAD"))?.toString());
  return named === REFTABLE_BRANCH ? branchIn(git(top, ["symbolic-ref", "--quiet", "HEAD"])) : named;
}
