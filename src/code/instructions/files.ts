// Finds the instruction files of a work tree or a commit, and reads them.
import { realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import type { CanonFile } from "../canon/loading.ts";
import { isConditional } from "../canon/read.ts";
import { isOwn } from "../claims/codebase.ts";
import { CommitTree, fileAt } from "../tree/commit-tree.ts";
import { folderOf, type ListedTree, plainText } from "../tree/tree.ts";
import { pathWithin } from "../tree/work-tree.ts";
import { MAIN_FILES, type Place, placeOf } from "./paths.ts";

export interface InstructionFile extends Place {
  path: string;
  text: string;
}

/** A file as a client knows it. `target` is the same path, unless that is a link. */
export type LoadableFile = CanonFile & { target: string };

/** What is in these folders is written for another project: one that is made from it, or one that a test sets up. */
const FOR_OTHERS =
  /(?:^|\/)(?:_?vendor(?:ed)?|(?:[\w.-]*[-_])?templates?|scaffolds?|skeletons?|stubs|\.\w+\/(?:skills|worktrees)\/.{1,400})\//i;
const IMPORT = /(?<=^|\s)@([\w./-]+\.mdc?)\b/g;

/** A link stands for the file that it leads to. */
function targetOf(tree: ListedTree, path: string): string {
  const { kind } = tree.read(path);
  if (!(tree instanceof CommitTree)) {
    return (kind === "file" && pathWithin(tree.top, realpathSync.native(join(tree.top, path)))) || path;
  }
  const link = kind === "opaque" && fileAt(tree.top, tree.commit, path)?.text();
  return link ? posix.join(folderOf(path), link) : path;
}

/** Each file once, under its real path. With `followsImports`, also those that they pull in with `@path`. */
function readAll(tree: ListedTree, wanted: [string, Place][], followsImports: boolean) {
  const files = new Map<string, InstructionFile>();
  const loadable = new Map<string, LoadableFile>();
  const unreadable = new Map<string, string>();
  tree.prefetch(wanted.map(([path]) => path));
  // An array's loop also visits what is added on the way.
  for (const [name, place] of wanted) {
    const path = targetOf(tree, name);
    const state = tree.read(path);
    if (state.kind === "opaque") unreadable.set(name, state.why);
    if (state.kind !== "file" || loadable.has(name)) continue;
    const text = plainText(state);
    const imports = [...text.matchAll(IMPORT)]
      .map(([, target = ""]) => posix.join(folderOf(name), target))
      .filter((imported) => !imported.startsWith("../"));
    loadable.set(name, { path: name, target: path, isConditional: isConditional(name, text), imports });
    if (!files.has(path)) files.set(path, { path, text, ...(placeOf(path) ?? place) });
    for (const imported of followsImports ? imports : []) wanted.push([imported, place]);
  }
  return { files: [...files.values()], loadable: [...loadable.values()], unreadable };
}

export type FoundFiles = ReturnType<typeof readAll>;

/** The top folder's come first. */
export function findInstructionFiles(tree: ListedTree): FoundFiles {
  // Clients load the top's files even if git ignores them.
  const found = [...MAIN_FILES, ...tree.paths()].flatMap((path): [string, Place][] => {
    const place = placeOf(path);
    return place && isOwn(path) && !FOR_OTHERS.test(`${place.folder}/`) ? [[path, place]] : [];
  });
  const rank = ({ folder, isGeneric }: Place): number => (folder ? 2 : 0) + Number(isGeneric);
  return readAll(
    tree,
    found.sort(([, a], [, b]) => rank(a) - rank(b)),
    true,
  );
}

export function readNamedFiles(tree: ListedTree, paths: string[]): FoundFiles {
  for (const path of paths) {
    const { kind } = tree.read(path);
    const remedy = "Name a Markdown file, or name none to check every instruction file.";
    if (kind === "absent") throw new KedgeError("NOT_FOUND", `There is no file ${path}.`, remedy);
    if (kind === "folder") throw new KedgeError("INVALID_INPUT", `${path || "."} is a folder.`, remedy);
  }
  return readAll(
    tree,
    paths.map((path) => [path, placeOf(path) ?? { folder: folderOf(path), isGeneric: false }]),
    false,
  );
}
