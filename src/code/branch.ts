import { join } from "node:path";
import { readIfPresent } from "../ledger/durable.ts";
import type { Project } from "../store/project.ts";

/** The branch that is checked out, read without starting git. Empty on a detached head, or without git. */
export function currentBranch({ git }: Project): string {
  return /^ref: refs\/heads\/(.+)/.exec((git && readIfPresent(join(git.dir, "HEAD"))?.toString()) ?? "")?.[1] ?? "";
}
