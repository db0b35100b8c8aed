import { sha256Hex } from "../../platform/hash.ts";

export interface CodeFile {
  kind: "file";
  /** A hash of the content, which is the same with either line ending. */
  hash: string;
  text(): string;
}

/** Something is there, or may be, but cannot be looked at. */
interface Opaque {
  kind: "opaque";
  why: string;
  /** It is known to be there. */
  exists?: true;
}

export type PathState = CodeFile | { kind: "absent" } | { kind: "folder" } | Opaque;

/** The code that a reader has: a work tree, or a commit. Paths are from its top, with forward slashes. */
export interface Tree {
  readonly top: string;
  /** A work tree has one, by which a verdict on all of it is known to be recent. */
  readonly stamp?: string;
  read(path: string): PathState;
}

/** The paths that are new or different, and which of those are new. */
export interface Changes {
  changed: string[];
  added: Set<string>;
}

/** A tree that can also be searched, which takes git or a walk of the disk. Hooks have time for neither. */
export interface ListedTree extends Tree {
  /** The commit that it is, or that is checked out in it. */
  readonly commit: string | undefined;
  paths(): string[];
  /** Those of the paths that have this text in them. */
  pathsWith(text: string): string[];
  /** For a small tree that has not yet started git: every file, also those that git ignores. */
  pathsOnDisk?(): string[] | undefined;
  /** Fewer paths than all, with every manifest among them. */
  possibleManifests?(): string[];
  /** Reads without keeping, where that saves memory. */
  peek(path: string): PathState;
  /** The files that hold each of these whole words; undefined if git cannot tell. */
  search(words: string[]): Map<string, string[]> | undefined;
  /** The same from an index, if there is one. A list of `most` files or more may lack some. */
  holding?(words: string[], most: number): Map<string, string[]> | undefined;
  /** The same for the files that declare each name. */
  declaring?(names: string[], role: "declared" | "plainly declared", most: number): Map<string, string[]> | undefined;
  /** Undefined if that commit is not here. */
  changesSince(commit: string): Changes | undefined;
  /** A hint that these will be read, for a tree that reads many at once more cheaply. */
  prefetch(paths: Iterable<string>): void;
}

export function codeFile(bytes: Buffer): CodeFile {
  let text: string | undefined;
  let hash: string | undefined;
  const read = (): string => (text ??= bytes.toString().replaceAll("\r\n", "\n"));
  return {
    kind: "file",
    // A file that is only searched needs no hash.
    get hash() {
      hash ??= sha256Hex(bytes.includes(0x0d) ? read() : bytes).slice(0, 16);
      return hash;
    },
    text: read,
  };
}

/** Undefined for anything but a file. */
export const textIn = (state: PathState | undefined): string | undefined =>
  state?.kind === "file" ? state.text() : undefined;

/** Git's own test, near enough: a NUL at the start. */
export const isBinary = (file: CodeFile): boolean => file.text().slice(0, 8000).includes("\0");

/** A file's text for a parser: without a byte order mark, and with no carriage return for a line end. */
export const plainText = (file: CodeFile): string =>
  file
    .text()
    .replace(/^\uFEFF/, "")
    .replaceAll("\r", "\n");

/** The folder that holds a path, "" being the top. */
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** The folders above a path, nearest first. */
export function foldersOf(path: string): string[] {
  const parts = path.split("/").slice(0, -1);
  return parts.map((_, index) => parts.slice(0, parts.length - index).join("/"));
}

/** Every folder that holds any of these paths, at any depth. */
export function allFolders(paths: string[]): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (
      let end = path.lastIndexOf("/");
      end > 0 && !folders.has(path.slice(0, end));
      end = path.lastIndexOf("/", end - 1)
    ) {
      folders.add(path.slice(0, end));
    }
  }
  return folders;
}
