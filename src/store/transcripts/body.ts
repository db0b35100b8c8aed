// Reads and extends the file that holds a transcript's turns.
import { constants, ftruncateSync, lstatSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { PRIVATE_FOLDER, syncDirectory, withFile, writeAndSync } from "../../platform/durable.ts";
import { sha256Hex } from "../../platform/hash.ts";
import { noFollow } from "../../platform/os/no-follow.ts";
import { decompress } from "../../platform/zstd.ts";
import { checkFolder } from "../write/path-checks.ts";
import { readSessionFrames, type SessionFrame } from "./session-frames.ts";
import type { TranscriptEntry } from "./transcript-rows.ts";
import { damagedTranscript } from "./turns.ts";

export const packedPath = ({ path }: TranscriptEntry): string => `${path}.zst`;

export interface Body {
  frames: SessionFrame[];
  /** The whole frames, without a last one that a crash has torn. */
  bytes: Buffer;
}

/** Undefined if there is no file. */
export function sizeOfBody(root: string, entry: TranscriptEntry, path = entry.path): number | undefined {
  checkFolder(root, dirname(path));
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (stats && (!stats.isFile() || stats.size > LIMITS.transcriptBytes))
    throw damagedTranscript(entry, "its file is too large, or not a plain file");
  return stats?.size;
}

/** When an open transcript was last written to. */
export const lastUsedMs = (root: string, { path, started_ms }: Pick<TranscriptEntry, "path" | "started_ms">): number =>
  lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? started_ms;

/** The bytes of a transcript's turns, decompressed but unchecked. */
function storedBytes(root: string, entry: TranscriptEntry): Buffer | undefined {
  const isOpen = entry.ended_ms === null;
  const path = isOpen ? entry.path : packedPath(entry);
  if (sizeOfBody(root, entry, path) === undefined) return isOpen ? Buffer.alloc(0) : undefined;
  const stored = readFileSync(join(root, path));
  return isOpen ? stored : decompress(stored);
}

/** Reads and checks a transcript's turns. An ended transcript must have the hash that its row states. */
export function readBody(root: string, entry: TranscriptEntry): Body {
  const bytes = storedBytes(root, entry);
  if (!bytes) throw damagedTranscript(entry, "its file is missing, or cannot be decompressed");
  if (entry.hash !== null && sha256Hex(bytes) !== entry.hash)
    throw damagedTranscript(entry, "it does not have the hash that the ledger states");
  const read = readSessionFrames(bytes);
  if (!read) throw damagedTranscript(entry, "its frames are too short to be turns");
  const { frames, unread } = read;
  const whole = bytes.subarray(0, bytes.length - unread.length);
  // A torn append leaves the start of one turn. Cutting off more than that would lose turns.
  const hidesTurns = bytes.subarray(whole.length).toString("latin1").split('{"session_id":').length > 2;
  if (hidesTurns || frames.some(({ turnSeq }, index) => turnSeq !== index))
    throw damagedTranscript(entry, "its turns do not follow each other");
  return { frames, bytes: whole };
}

/** As much as can be read, whatever the ledger says. */
export function salvageBody(root: string, entry: TranscriptEntry): Body {
  try {
    const bytes = storedBytes(root, entry) ?? Buffer.alloc(0);
    return { frames: readSessionFrames(bytes)?.frames ?? [], bytes };
  } catch (error) {
    if (!(error instanceof KedgeError)) throw error;
    return { frames: [], bytes: Buffer.alloc(0) };
  }
}

export function makeFolderOf(root: string, path: string): void {
  if (!mkdirSync(join(root, dirname(path)), PRIVATE_FOLDER)) return;
  for (const parent of [root, join(root, "sessions")]) syncDirectory(parent);
}

/** Writes `frames` after the first `wholeBytes` of an open transcript. */
export function appendToBody(root: string, { path }: TranscriptEntry, wholeBytes: number, frames: Buffer): void {
  makeFolderOf(root, path);
  const file = join(root, path);
  const flags = constants.O_WRONLY | constants.O_CREAT | noFollow(file);
  // Windows cannot truncate a file that is open for appending.
  withFile(file, flags, (fd) => ftruncateSync(fd, wholeBytes));
  withFile(file, flags | constants.O_APPEND, (fd) => writeAndSync(fd, frames));
  if (wholeBytes === 0) syncDirectory(join(root, dirname(path)));
}
