import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { systemCode } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { ifPresent, PRIVATE_FOLDER, replaceFile, syncDirectory } from "../../platform/durable.ts";
import { randomHex } from "../../platform/hash.ts";
import { removeFile, rename } from "../../platform/os/held-files.ts";
import { noFollow } from "../../platform/os/no-follow.ts";
import { checkFolder } from "./path-checks.ts";

/** A link, folder, pipe or oversized file: nothing that we would have written. */
export const IRREGULAR = "irregular";
/** What lies at a path: its bytes, something irregular, or nothing. */
export type Found = Buffer | typeof IRREGULAR | undefined;

const IN_THE_WAY = ["ELOOP", "ENOTDIR", "ENXIO", "EISDIR", "EACCES"];

export const inodeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;

/** Reads a file of the store without following a link or waiting on a pipe. Undefined if there is none. */
export function readStoreFile(root: string, path: string): Found {
  let fd: number;
  try {
    const file = `${root}/${path}`;
    fd = openSync(file, constants.O_RDONLY | noFollow(file) | constants.O_NONBLOCK);
  } catch (error) {
    const code = systemCode(error);
    if (code === "ENOENT") return undefined;
    if (IN_THE_WAY.includes(code)) return IRREGULAR;
    throw error;
  }
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile() || stats.size > LIMITS.fileBytes) return IRREGULAR;
    const bytes = Buffer.allocUnsafe(stats.size);
    const length = readSync(fd, bytes, 0, stats.size, 0);
    return length < stats.size ? bytes.subarray(0, length) : bytes;
  } finally {
    closeSync(fd);
  }
}

/** As `readStoreFile`, for a file that is probably absent: a failed open costs ten times a stat. */
export function findStoreFile(root: string, path: string): Found {
  try {
    if (!lstatSync(`${root}/${path}`, { throwIfNoEntry: false })) return undefined;
  } catch (error) {
    if (!IN_THE_WAY.includes(systemCode(error))) throw error;
  }
  return readStoreFile(root, path);
}

/** Everything but folders, relative to the root. Links are listed and not followed. */
export function listFiles(root: string, folder = "", files = new Set<string>()): Set<string> {
  for (const entry of ifPresent(() => readdirSync(`${root}/${folder}`, { withFileTypes: true })) ?? []) {
    if (entry.isDirectory()) listFiles(root, `${folder}${entry.name}/`, files);
    else files.add(folder + entry.name);
  }
  return files;
}

/** Where files that were in the way are kept. */
export const REPLACED = "conflicts/replaced";

/** Moves a file out of the way, so that nothing is lost. One that holds a secret is kept as its `redacted` text. */
export function setAside(root: string, path: string, redacted?: string): void {
  checkFolder(root, REPLACED);
  // The suffix keeps other tools from taking it for a memory.
  const kept = join(root, REPLACED, `${basename(path)}.${randomHex(4)}.q`);
  mkdirSync(dirname(kept), PRIVATE_FOLDER);
  if (redacted === undefined) {
    rename(join(root, path), kept);
    syncDirectory(dirname(kept));
  } else {
    replaceFile(kept, redacted);
    removeFile(join(root, path));
  }
}
