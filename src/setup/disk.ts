import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, resolve } from "node:path";
import { isReadOnlyFailure, systemCode } from "../model/errors.ts";
import { readIfPresent, withFile } from "../platform/durable.ts";
import { removeFile, rename } from "../platform/os/held-files.ts";

/** Where a write to `path` must land for its links to survive, even a link whose target is not there yet. */
export function linkTarget(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync(path);
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return path;
  return linkTarget(resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)));
}

/** The folders above `path` that do not exist, deepest first. */
export function missingFolders(path: string): string[] {
  const folder = dirname(path);
  return fs.existsSync(folder) ? [] : [folder, ...missingFolders(folder)];
}

/** Whether the file can be written, or made if there is none. `path` has no links. */
export function isWritable(path: string): boolean {
  try {
    fs.accessSync(fs.existsSync(path) ? path : dirname(missingFolders(path).at(-1) ?? path), fs.constants.W_OK);
    return true;
  } catch (error) {
    if (isReadOnlyFailure(error)) return false;
    throw error;
  }
}

/** A token for the file's state, which changes with every write that a clock tick or a size can tell. */
export function versionOf(path: string): string | undefined {
  const stats = fs.existsSync(path) ? fs.statSync(path, { throwIfNoEntry: false, bigint: true }) : undefined;
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeNs}`;
}

/** Replaces the file, or deletes it if there is no `text`. False if it no longer holds `expected`. */
export function replaceIfUnchanged(
  path: string,
  expected: Buffer | undefined,
  text: string | Buffer | undefined,
): boolean {
  const isUnchanged = (): boolean => {
    const version = versionOf(path);
    const found = readIfPresent(path);
    // Listing the folder waits for a rename in it that is under way, which can take milliseconds and does not show yet.
    fs.readdirSync(dirname(path));
    return (found && expected ? found.equals(expected) : found === expected) && versionOf(path) === version;
  };
  const remove = (): boolean => {
    if (!isUnchanged()) return false;
    fs.unlinkSync(path);
    return true;
  };
  const inPlace = (old: Buffer): boolean => {
    if (!isUnchanged()) return false;
    writeInPlace(path, Buffer.from(text ?? ""), old);
    return true;
  };
  // Replacing a file would part it from its other names.
  if (expected && (fs.statSync(path, { throwIfNoEntry: false })?.nlink ?? 0) > 1) return inPlace(expected);
  try {
    return text === undefined ? remove() : replaceFile(path, text, isUnchanged);
  } catch (error) {
    // A file that is mounted by itself cannot be replaced, and nor can one in a folder that is another's.
    if (expected && (systemCode(error) === "EBUSY" || isReadOnlyFailure(error))) return inPlace(expected);
    throw error;
  }
}

/** The file is never empty meanwhile, and gets its old bytes back if the disk fills. */
function writeInPlace(path: string, bytes: Buffer, old: Buffer): void {
  const write = (content: Buffer): void =>
    withFile(path, "r+", (fd) => {
      fs.writeFileSync(fd, content);
      fs.ftruncateSync(fd, content.length);
      fs.fsyncSync(fd);
    });
  try {
    write(bytes);
  } catch (error) {
    if (!isReadOnlyFailure(error)) write(old);
    throw error;
  }
}

/**
 * A reader sees the old text or the new, never part of one. The mode and owner stay; a new file is private.
 * `mayReplace` is asked at the last moment, after the slow sync.
 */
export function replaceFile(path: string, text: string | Buffer, mayReplace = (): boolean => true): boolean {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const old = fs.statSync(path, { throwIfNoEntry: false });
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { flag: "wx", mode: 0o600, flush: true });
    if (old && process.getuid?.() === 0) fs.chownSync(temporary, old.uid, old.gid);
    if (old) fs.chmodSync(temporary, old.mode);
    if (!mayReplace()) return false;
    rename(temporary, path);
    return true;
  } finally {
    removeFile(temporary);
  }
}

export function removeFolderIfEmpty(folder: string): void {
  const isFolder = fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  if (isFolder && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
}
