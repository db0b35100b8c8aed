// The false lines that the last refresh found in the instruction files, kept for hooks, which cannot look for them.
import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { INSTRUCTION_FILES } from "../../clients/instruction-files.ts";
import type { LoadableFile } from "../../code/instructions/files.ts";
import { headMark } from "../../code/map/refs.ts";
import type { Tree } from "../../code/tree/tree.ts";
import { textIn } from "../../code/tree/tree.ts";
import { WorkTree } from "../../code/tree/work-tree.ts";
import { groupBy } from "../../model/group-by.ts";
import { ifPresent, PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { readObject } from "../../platform/json-object.ts";
import type { Project } from "../../store/home/index.ts";
import { cacheFile, isCacheLinked } from "../../store/index.ts";

export interface KeptLine {
  file: string;
  /** The line is known by its hash, so that it may move, and one that is mended is not found. */
  hash: string;
  reason: string;
  /** Where the claim once held, and `stateOf` that path when it failed. Any change there may have made it true. */
  heldIn?: { path: string; state: string } | undefined;
}

export interface FalseLines {
  mark: string;
  /** The project has so many files that a check takes too long to be done in passing. */
  isLarge: boolean;
  files: LoadableFile[];
  lines: KeptLine[];
}

export const hashOfLine = (line: string): string => sha256Hex(line.trim()).slice(0, 16);

export function stateOf(tree: Tree, path: string): string {
  const state = tree.read(path);
  return state.kind === "file" ? state.hash : state.kind;
}

/** Changes with the commit that is checked out, and with the instruction files. */
export function markOfInstructions({ top, git }: Project, files: LoadableFile[]): string {
  const paths = new Set([...INSTRUCTION_FILES, ...files.map(({ target }) => target)]);
  const times = [...paths].map(
    (path) => ifPresent(() => statSync(join(top, path), { throwIfNoEntry: false }))?.mtimeMs,
  );
  return sha256Hex(JSON.stringify([top, git && headMark(git), times]));
}

export function readFalseLines(root: string): FalseLines | undefined {
  const kept = isCacheLinked(root) ? undefined : readObject<FalseLines>(cacheFile(root, "instructions.json"));
  return Array.isArray(kept?.files) && Array.isArray(kept.lines) ? kept : undefined;
}

export function writeFalseLines(root: string, kept: FalseLines): void {
  const file = cacheFile(root, "instructions.json");
  if (isCacheLinked(root)) return;
  mkdirSync(dirname(file), PRIVATE_FOLDER);
  replaceFile(file, JSON.stringify(kept));
}

/** Whether the kept lines are from this commit and these instruction files. */
export function areFalseLinesCurrent(root: string, project: Project): boolean {
  const kept = readFalseLines(root);
  return kept !== undefined && kept.mark === markOfInstructions(project, kept.files);
}

/** Whether a refresh might find other lines than the last one did. */
export function areFalseLinesDue(root: string, project: Project): boolean {
  const { files = [], mark } = readFalseLines(root) ?? {};
  const hasFiles = files.length > 0 || INSTRUCTION_FILES.some((path) => existsSync(join(project.top, path)));
  return hasFiles && mark !== markOfInstructions(project, files);
}

/** Those of the kept lines that are still in their files and still false, as far as can be told without git. */
export function standingLines(
  kept: FalseLines,
  project: Project,
): { file: string; line: number; text: string; reason: string }[] {
  const tree = new WorkTree(project.top);
  const isCurrent = kept.mark === markOfInstructions(project, kept.files);
  const standing = kept.lines.filter(({ heldIn }) =>
    heldIn ? stateOf(tree, heldIn.path) === heldIn.state : isCurrent,
  );
  return [...groupBy(standing, ({ file }) => file)].flatMap(([file, lines]) => {
    const byHash = groupBy(lines, ({ hash }) => hash);
    return (textIn(tree.read(file))?.split("\n") ?? []).flatMap((text, index) => {
      const reasons = new Set(byHash.get(hashOfLine(text))?.map(({ reason }) => reason));
      return [...reasons].map((reason) => ({ file, line: index + 1, text: text.trim(), reason }));
    });
  });
}
