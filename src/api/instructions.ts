// `checkInstructions`: finds the false lines of a project's instruction files. It needs no store, and writes nothing.
import { changeBetween } from "../code/git/change-range.ts";
import { git } from "../code/git/git.ts";
import { type FalseLine, InstructionCheck } from "../code/instructions/check.ts";
import { findInstructionFiles, readNamedFiles } from "../code/instructions/files.ts";
import { CommitTree } from "../code/tree/commit-tree.ts";
import { ListedWorkTree } from "../code/tree/listed-work-tree.ts";
import type { ListedTree } from "../code/tree/tree.ts";
import { pathWithin } from "../code/tree/work-tree.ts";
import { KedgeError, type Problem } from "../model/errors.ts";
import { createRedactor, type Redactor } from "../model/redaction/redact.ts";
import { type CheckInstructionsInput, checkInstructionsSchema } from "../model/schemas/memory.ts";
import { validate } from "../model/schemas/validate.ts";
import { resolveLocal } from "../platform/os/paths.ts";
import { type Project, readSettings, realPath, storePathsOf } from "../store/home/index.ts";
import { type Environment, environmentOf, type StoreLocation, storeRoot } from "./locate.ts";

export interface InstructionFinding {
  /** From the top of the project. */
  file: string;
  /** The line of the false claim, from 1. */
  line: number;
  /** That line, without its secrets. */
  text: string;
  /** The false words in it. */
  claim: string;
  /** What is true now. */
  reason: string;
  /** The line as it should read, where that is known. */
  corrected: string | null;
  /** The new path of what the line names by its old one. */
  moved_to: string | null;
  /** The commit that made the line false, where that is known. */
  broken_by: { commit: string; date: string; subject: string } | null;
}

export interface InstructionsChecked {
  instructions: InstructionFinding[];
  /** The files that were read. */
  files: string[];
  /** What could not be checked, and why. */
  unchecked: Problem[];
}

export const HIDDEN = "[redacted]";

type Clean = (text: string) => string;

/** The owner's own patterns apply too, if there are any. */
export function redactorOf(here: Environment): Redactor {
  const root = storeRoot(here);
  return createRedactor(readSettings(here.home, root ? storePathsOf(here.home, root) : undefined).redact);
}

export function cleanerOf(here: Environment): Clean {
  const redact = redactorOf(here);
  const cleaned = new Map<string, string>();
  return (text) => cleaned.get(text) ?? (cleaned.set(text, redact(text).text).get(text) as string);
}

export function treeOf({ top, git: folders }: Project, ref?: string): ListedTree {
  const tree = new ListedWorkTree(top, !!folders);
  if (ref === undefined) tree.paths();
  if (tree.refusal) throw tree.refusal;
  return ref === undefined ? tree : new CommitTree(top, ref);
}

export function findingOf(
  { file, line, text, words, corrected, outgrown }: FalseLine,
  clean: Clean,
): InstructionFinding {
  const place = { file: clean(file.path), line };
  const unknown = { corrected: null, moved_to: null, broken_by: null };
  // The claim may be part of a secret, which may span lines, or be known only by the line above it.
  if (!clean(text).includes(words) || !clean(file.text).includes(clean(text))) {
    return { ...place, text: HIDDEN, claim: HIDDEN, reason: "something that this line names has changed", ...unknown };
  }
  return {
    ...place,
    text: clean(text).trim(),
    claim: words,
    reason: clean(outgrown.reason),
    ...unknown,
    ...(corrected && { corrected: clean(corrected).trim() }),
    ...(outgrown.movedTo && { moved_to: clean(outgrown.movedTo) }),
  };
}

function describeCommit(top: string, commit: string, clean: Clean): InstructionFinding["broken_by"] {
  const [date = "", subject = ""] = git(top, ["log", "-1", "--format=%cs%n%s", commit, "--"])?.split("\n") ?? [];
  return { commit, date, subject: clean(subject) };
}

function pathIn({ top }: Project, cwd: string, name: string): string {
  const path = pathWithin(top, realPath(resolveLocal(cwd, name)));
  if (path !== undefined) return path;
  throw new KedgeError(
    "INVALID_INPUT",
    `${name} is not inside ${top}.`,
    "Run this in the project that the file is about.",
  );
}

export const startOf = (tree: ListedTree, base?: string): string | undefined =>
  base === undefined ? undefined : changeBetween(tree.top, base, tree.commit ?? "HEAD").start;

/** Checks the files that are named, or else every instruction file of the project. */
export const checkInstructions = async (
  input: CheckInstructionsInput = {},
  location: StoreLocation = {},
): Promise<InstructionsChecked> => findFalseInstructions(validate(checkInstructionsSchema, input), location);

/** For the command line, whose input needs no schema, and which starts much sooner without one. */
export async function findFalseInstructions(
  { files: names = [], ref, diff }: CheckInstructionsInput,
  location: StoreLocation,
  opened?: ListedTree,
): Promise<InstructionsChecked> {
  const here = environmentOf(location);
  const clean = cleanerOf(here);
  const tree = opened ?? treeOf(here.project, ref);
  const paths = names.map((name) => pathIn(here.project, location.cwd ?? ".", name));
  const { files, unreadable } = paths.length > 0 ? readNamedFiles(tree, paths) : findInstructionFiles(tree);
  const check = new InstructionCheck(tree, files, clean);
  const instructions: InstructionFinding[] = [];
  const causes = new Map<string, InstructionFinding["broken_by"]>();
  for (const found of await check.falseLines(startOf(tree, diff))) {
    const { reason } = found.outgrown;
    if (!causes.has(reason)) {
      const commit = await check.past.brokenBy(found.outgrown);
      causes.set(reason, commit ? describeCommit(tree.top, commit, clean) : null);
    }
    instructions.push({ ...findingOf(found, clean), broken_by: causes.get(reason) ?? null });
  }
  const unread = [...unreadable].map(([path, why]) => ({
    message: `${path} ${why}.`,
    remedy: "Make it a file that can be read here.",
  }));
  return {
    instructions,
    files: files.map(({ path }) => clean(path)),
    unchecked: [...unread, ...check.unchecked].map(({ message, remedy }) => ({ message: clean(message), remedy })),
  };
}
