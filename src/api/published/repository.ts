// What works in a clone that has no store: the check of all that the repository itself tells agents.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describeObjects } from "../../code/git/objects.ts";
import { isKedgeHome, publishedTip } from "../../code/published/tip.ts";
import { lazy } from "../../model/lazy.ts";
import { PUBLISHED_FOLDER } from "../../model/published.ts";
import { type CheckInput, checkSchema } from "../../model/schemas/memory.ts";
import { validate } from "../../model/schemas/validate.ts";
import { readSettings } from "../../store/home/index.ts";
import { findFalseInstructions, type InstructionsChecked, redactorOf, treeOf } from "../instructions.ts";
import { environmentOf, type StoreLocation } from "../locate.ts";
import { type Checked, noMemories, withPublished } from "../memories/check.ts";
import { checkPublished } from "./check.ts";

export interface RepositoryChecked extends Checked {
  instructions: InstructionsChecked["instructions"];
  /** The instruction files that were read, and what could not be checked in them. */
  instruction_files: string[];
  instructions_unchecked: InstructionsChecked["unchecked"];
  /** False if the repository has neither kind of file. */
  has_files: boolean;
}

/** Judges the published memories and the instruction files. It reads no store, and writes nothing. */
export async function checkRepository(
  input: CheckInput = {},
  location: StoreLocation = {},
): Promise<RepositoryChecked> {
  const { ref, diff } = validate(checkSchema, input);
  const here = environmentOf(location);
  const tree = lazy(() => treeOf(here.project, ref));
  const published = await checkPublished(here, tree, { ref, diff }, redactorOf(here));
  const { instructions, files, unchecked } = await findFalseInstructions({ ref, diff }, location, tree());
  return {
    ...withPublished(noMemories(), published),
    ...{ instructions, instruction_files: files, instructions_unchecked: unchecked },
    has_files: published.hasFiles || files.length > 0,
  };
}

/** Whether the work tree or the integration branch has the folder. */
export function hasPublished(location: StoreLocation): boolean {
  const { project, home } = environmentOf(location);
  if (!project.git || isKedgeHome(project.top, home)) return false;
  if (existsSync(join(project.top, PUBLISHED_FOLDER))) return true;
  const tip = publishedTip(project, readSettings(home).integration_branch);
  return (
    typeof tip !== "string" && describeObjects(project.top, [`${tip.commit}:${PUBLISHED_FOLDER}`])[0] !== undefined
  );
}
