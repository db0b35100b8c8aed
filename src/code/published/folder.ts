// Lists and reads the files under .kedge/, in a commit or in the work tree. No link is followed.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { PUBLISHED_FOLDER, type PublishedProblem } from "../../model/published.ts";
import { cannotRead, gitList } from "../git/git.ts";
import { readBlobs } from "../git/objects.ts";
import { foldersOf } from "../tree/tree.ts";

/** A file's bytes, or why they were not read. */
export type RawFile = { path: string } & ({ bytes: Buffer } | { bytes?: undefined; problem: PublishedProblem });

export interface ListedFile {
  path: string;
  mode: string;
  blob: string;
  /** NaN if this clone lacks it. */
  size: number;
}

const FAULTS = {
  link: ["It is a link, and links are not followed.", "Put the file itself there."],
  other: ["It is not a plain file.", "Put a Markdown file there, or remove it."],
  name: ["Its name does not end in .md.", "Rename it, or move it out of this folder."],
  size: [`It is over the limit of ${LIMITS.publishedFileBytes / 1024} KiB.`, "Shorten it, or split it into several."],
  absent: ["This clone does not have its content.", "Check it out, or fetch without `--filter`."],
  count: [`It is past the limit of ${LIMITS.publishedFiles} files, as are those after it.`, "Remove some."],
} as const;

function unread(path: string, fault: keyof typeof FAULTS): RawFile {
  const [message, remedy] = FAULTS[fault];
  return { path, problem: { file: path, line: 1, severity: "unusable", message, remedy } };
}

/** A README explains the folder, and hidden files are other programs'. */
export const isMemoryPath = (path: string): boolean => !/\/(?:\.|readme\.md$)/i.test(path);

const isMarkdown = (path: string): boolean => /\.md$/i.test(path);

const listOrRefuse = (top: string, args: string[]): string[] =>
  gitList(top, [...args, "--", PUBLISHED_FOLDER]) ?? cannotRead(top, `${PUBLISHED_FOLDER}/`);

/** One file past the limit is kept, to be named. */
export function listAt(top: string, commit: string): ListedFile[] {
  const files = listOrRefuse(top, ["ls-tree", "-r", "-l", "-z", "--full-tree", commit]).map((line) => {
    const tab = line.indexOf("\t");
    const [mode = "", , blob = "", size] = line.slice(0, tab).split(/ +/);
    return { path: line.slice(tab + 1), mode, blob, size: Number(size) };
  });
  return files
    .filter(({ path }) => isMemoryPath(path))
    .slice(0, LIMITS.publishedFiles + 1)
    .map((file, at) => (at < LIMITS.publishedFiles ? file : { ...file, mode: "past the limit", blob: "" }));
}

function faultOf({ path, mode, blob, size }: ListedFile): keyof typeof FAULTS | undefined {
  if (!blob) return "count";
  if (!mode.startsWith("100")) return mode === "120000" ? "link" : "other";
  if (!isMarkdown(path)) return "name";
  return size > LIMITS.publishedFileBytes ? "size" : undefined;
}

export function readListed(top: string, files: ListedFile[]): RawFile[] {
  const blobs = readBlobs(
    top,
    files.flatMap((file) => (faultOf(file) ? [] : file.blob)),
    LIMITS.publishedFileBytes,
  );
  return files.map((file) => {
    const [fault, bytes] = [faultOf(file), blobs.get(file.blob)];
    return bytes && !fault ? { path: file.path, bytes } : unread(file.path, fault ?? "absent");
  });
}

function readFromDisk(top: string, path: string): RawFile {
  const file = join(top, path);
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return unread(path, "link");
    if (!stats.isFile()) return unread(path, "other");
    if (!isMarkdown(path)) return unread(path, "name");
    return stats.size > LIMITS.publishedFileBytes ? unread(path, "size") : { path, bytes: readFileSync(file) };
  } catch (error) {
    if (!systemCode(error)) throw error;
    return unread(path, "absent");
  }
}

/** The files that a commit of everything would hold. */
export function readWorkTree(top: string): RawFile[] {
  const lines = listOrRefuse(top, ["ls-files", "-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard"]);
  const deleted = new Set(lines.flatMap((line) => (line.startsWith("R") ? line.slice(2) : [])));
  const paths = new Set(lines.map((line) => line.slice(2)));
  // A folder that has become a link is listed itself, and so are the files that git had in it.
  const isThere = (path: string): boolean => !deleted.has(path) && !foldersOf(path).some((folder) => paths.has(folder));
  const files = [...paths]
    .filter((path) => isMemoryPath(path) && isThere(path))
    .sort()
    .slice(0, LIMITS.publishedFiles + 1)
    .map((path, at) => (at < LIMITS.publishedFiles ? readFromDisk(top, path) : unread(path, "count")));
  // A sparse checkout leaves files off the disk, which a commit keeps as they are.
  const skipped = new Set(lines.flatMap((line) => (line.startsWith("S") ? line.slice(2) : [])));
  const committed = skipped.size > 0 ? listAt(top, "HEAD").filter(({ path }) => skipped.has(path)) : [];
  const kept = new Map(readListed(top, committed).map((file) => [file.path, file]));
  return files.map((file) => (file.bytes ? file : (kept.get(file.path) ?? file)));
}
