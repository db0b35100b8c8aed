import { join } from "node:path";
import { REFTABLE_BRANCH } from "../../model/vocabulary.ts";
import { readIfPresent } from "../../platform/durable.ts";
import type { Project } from "../../store/home/index.ts";
import { git } from "./git.ts";

const branchIn = (ref = ""): string => /^(?:ref: )?refs\/heads\/(.+)/.exec(ref)?.[1] ?? "";

/** The branch that is checked out. Empty on a detached head, or without git. Only with reftable does it start git. */
export function currentBranch({ top, git: folders }: Project): string {
  const named = branchIn(folders && readIfPresent(join(folders.dir, "HEAD"))?.toString());
  return named === REFTABLE_BRANCH ? branchIn(git(top, ["symbolic-ref", "--quiet", "HEAD"])) : named;
}
