// Tells, quickly enough for a hook, whether the catalog has the published memories as the integration branch does.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../code/git/git.ts";
import { describeObjects } from "../../code/git/objects.ts";
import { isKedgeHome, publishedMark, publishedTip } from "../../code/published/tip.ts";
import { PUBLISHED_FOLDER } from "../../model/published.ts";
import { sha256Hex } from "../../platform/hash.ts";
import type { Project } from "../../store/home/index.ts";
import type { PublishedHead, StoreEngine } from "../../store/index.ts";

/** Raise this when the same files would give other memories or anchors. */
const VERSION = 3;

/** A clone that has been deepened can date more claims. */
function recipeOf({ settings: { redact, denylist } }: StoreEngine, { git }: Project): string {
  const patterns = redact.length + denylist.length > 0 && sha256Hex(JSON.stringify([redact, denylist]));
  return JSON.stringify([VERSION, patterns, !!git && existsSync(join(git.commonDir, "shallow"))]);
}

export function currentHead(engine: StoreEngine, project: Project): PublishedHead {
  const configured = engine.settings.integration_branch;
  // The mark is taken first: if the branch moves meanwhile, the copy then counts as behind.
  const made = { mark: publishedMark(project, configured), recipe: recipeOf(engine, project) };
  const tip = publishedTip(project, configured);
  if (typeof tip === "string" || isKedgeHome(project.top, engine.storePaths.home))
    return { ...made, branch: null, commit: null, tree: null };
  const [root, folder] = describeObjects(project.top, [`${tip.commit}^{tree}`, `${tip.commit}:${PUBLISHED_FOLDER}`]);
  // A git that fails must not pass for a branch that has no such folder.
  return { ...made, ...tip, tree: root ? (folder?.sha ?? null) : "unreadable" };
}

/** A file may have come and gone between two heads, which retires its author's copy. */
function hasSameFiles({ catalog }: StoreEngine, top: string, before: PublishedHead | undefined, now: PublishedHead) {
  if (!catalog.published.isUsed() && !catalog.hasTeamCopies() && now.tree === null) return true;
  if (before?.tree !== now.tree || before.recipe !== now.recipe) return false;
  if (!before.commit || !now.commit) return before.commit === now.commit;
  return git(top, ["rev-list", "-1", `${before.commit}...${now.commit}`, "--", PUBLISHED_FOLDER]) === "";
}

/** False if the files must be read. It starts git only when the branch has moved. For use inside a read. */
export function catchUpQuickly(engine: StoreEngine, project: Project): boolean {
  const { published } = engine.catalog;
  const before = published.head();
  const mark = publishedMark(project, engine.settings.integration_branch);
  if (before?.mark === mark && before.recipe === recipeOf(engine, project)) return true;
  const now = currentHead(engine, project);
  return hasSameFiles(engine, project.top, before, now) && published.moveHead(before, now);
}
