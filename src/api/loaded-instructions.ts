// The check of instruction files that `init`, `check`, `status` and a refresh make in passing.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { InstructionCheck } from "../code/instructions/check.ts";
import { findInstructionFiles, type InstructionFile } from "../code/instructions/files.ts";
import { USUAL_PLACES } from "../code/instructions/paths.ts";
import { WorkTree } from "../code/tree/work-tree.ts";
import { KedgeError } from "../model/errors.ts";
import type { CheckInput } from "../model/schemas/memory.ts";
import {
  areFalseLinesDue,
  hashOfLine,
  type KeptLine,
  markOfInstructions,
  readFalseLines,
  standingLines,
  stateOf,
  writeFalseLines,
} from "../recall/repo-index/false-lines.ts";
import { cleanerOf, findingOf, HIDDEN, type InstructionFinding, startOf, treeOf } from "./instructions.ts";
import { type Environment, environmentOf, type StoreLocation, storeRoot } from "./locate.ts";

export type MentionedLine = Pick<InstructionFinding, "file" | "line" | "text" | "reason">;

/** In a project with more files than this, a check may take a second or more. */
const LARGE_PROJECT_FILES = 200;
/** How long a person is then kept waiting for it. */
const WAIT_MS = 1500;

const MOST_NESTED = 20;

/** What a session may start with. Skills, and a subfolder's rules, load only when they are called for. */
function loadedAtStart(files: InstructionFile[]): InstructionFile[] {
  const atTop = files.filter(({ folder, path }) => folder === "" && !path.endsWith("/SKILL.md"));
  return [...atTop, ...files.filter(({ folder, isGeneric }) => folder !== "" && !isGeneric).slice(0, MOST_NESTED)];
}

const mentionOf = ({ file, line, text, reason }: MentionedLine): MentionedLine => ({ file, line, text, reason });

/** A refusal finds nothing, since the command has other work to do. Only a large project is held to `deadline`. */
async function checkInPassing(here: Environment, { ref, diff }: CheckInput, deadline: number) {
  const nothing = { isLarge: false, found: [], files: [] };
  if (ref === undefined && !USUAL_PLACES.some((path) => existsSync(join(here.project.top, path)))) return nothing;
  try {
    const tree = treeOf(here.project, ref);
    const isLarge = tree.paths().length > LARGE_PROJECT_FILES;
    const { files, loadable } = findInstructionFiles(tree);
    const chosen = loadedAtStart(files);
    const clean = cleanerOf(here);
    const check = chosen.length > 0 ? new InstructionCheck(tree, chosen, clean) : undefined;
    const lines = (await check?.falseLines(startOf(tree, diff), isLarge ? deadline : undefined)) ?? [];
    return {
      isLarge,
      found: lines.map((line) => ({ ...line, finding: findingOf(line, clean) })),
      files: loadable.filter(({ target }) => chosen.some(({ path }) => path === target)),
    };
  } catch (error) {
    if (error instanceof KedgeError) return nothing;
    throw error;
  }
}

/** The false lines in what clients load as a session starts. */
export async function checkLoadedInstructions(location: StoreLocation, input: CheckInput): Promise<MentionedLine[]> {
  const here = environmentOf(location);
  return here.code
    ? (await checkInPassing(here, input, Date.now() + WAIT_MS)).found.map(({ finding }) => mentionOf(finding))
    : [];
}

/** The same, but for a large project it only repeats what the last refresh found. */
export async function knownFalseLines(location: StoreLocation): Promise<MentionedLine[]> {
  const here = environmentOf(location);
  const root = here.code && storeRoot(here);
  const kept = root ? readFalseLines(root) : undefined;
  if (!kept?.isLarge) return checkLoadedInstructions(location, {});
  const clean = cleanerOf(here);
  return standingLines(kept, here.project).map(({ file, line, text, reason }) => ({
    file: clean(file),
    line,
    text: clean(text),
    reason: clean(reason),
  }));
}

/** Looks for those lines afresh, and keeps them for the briefing. */
export async function refreshFalseLines(
  here: Environment,
  root: string,
  deadline = Date.now() + WAIT_MS,
): Promise<{ found: MentionedLine[]; isCutShort: boolean }> {
  const before = readFalseLines(root);
  const { found, files, isLarge } = await checkInPassing(here, {}, deadline);
  const tree = new WorkTree(here.project.top);
  const lines = found.flatMap(({ file, text, finding, outgrown: { anchor } }): KeptLine[] => {
    const heldIn = anchor && { path: anchor.path, state: stateOf(tree, anchor.path) };
    return finding.text === HIDDEN ? [] : [{ file: file.path, hash: hashOfLine(text), reason: finding.reason, heldIn }];
  });
  const isCutShort = isLarge && Date.now() >= deadline;
  // Without its mark, the check stays due.
  const mark = isCutShort ? "" : markOfInstructions(here.project, files);
  const kept = { mark, isLarge: isLarge && files.length > 0, files, lines };
  const isNews = before
    ? JSON.stringify(before) !== JSON.stringify(kept)
    : files.length > 0 || areFalseLinesDue(root, here.project);
  if (isNews) writeFalseLines(root, kept);
  return { found: found.map(({ finding }) => mentionOf(finding)), isCutShort };
}
