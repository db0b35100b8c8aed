import { createWriteStream, fsyncSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { pathWithin } from "../code/tree/work-tree.ts";
import { isReadOnlyFailure, KedgeError } from "../model/errors.ts";
import { PRIVATE_FILE, syncDirectory, withFile } from "../platform/durable.ts";
import { randomHex } from "../platform/hash.ts";
import { removeFile, rename } from "../platform/os/held-files.ts";
import { realPath } from "../store/home/index.ts";

const CHUNK_CHARS = 256 * 1024;

const refuse = (message: string, remedy: string): KedgeError => new KedgeError("INVALID_INPUT", message, remedy);

/** `fault` completes "The file …". */
export function wouldLose(path: string, fault: string, advice?: string): KedgeError {
  const remedy = "Choose another name, or add --force to replace it.";
  return new KedgeError(
    "CONFLICT",
    `${path} ${fault}, so it was not replaced.`,
    advice ? `${remedy} ${advice}` : remedy,
  );
}

export interface Output {
  file: string;
  /** There is something in the file, and the caller must see that replacing it loses nothing. */
  needsCheck: boolean;
  /** Refuses if the file has been written since it was looked at. */
  refuseIfChanged(): void;
}

/** Checks that an export may be written to `path`. */
export function checkOutput(root: string, path: string, force = false): Output {
  const file = realPath(resolve(path));
  if (pathWithin(root, file) !== undefined)
    throw refuse(`${path} is inside the store.`, "Export to a file outside it.");
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory()) {
    throw refuse(`There is no folder ${dirname(file)}.`, "Make it first, or choose another path.");
  }
  const found = statSync(file, { throwIfNoEntry: false });
  if (path === "-" || (found && !found.isFile()))
    throw refuse(`${path} is not a file.`, "An export is one file: give it a name.");
  const refuseIfChanged = (): void => {
    const now = statSync(file, { throwIfNoEntry: false });
    if (!force && now && (now.ctimeMs !== found?.ctimeMs || now.size !== found.size))
      throw wouldLose(path, "was written by something else meanwhile");
  };
  return { file, needsCheck: !!found?.size && !force, refuseIfChanged };
}

/** Joins many short texts, which a stream would otherwise write one by one. */
export function* inChunks(texts: Iterable<string>): Generator<Buffer> {
  let chunk = "";
  for (const text of texts) {
    chunk += text;
    if (chunk.length < CHUNK_CHARS) continue;
    yield Buffer.from(chunk);
    chunk = "";
  }
  yield Buffer.from(chunk);
}

/** After a failure or a crash, `file` is as it was. `confirm` may still refuse once all is written. */
export async function writeOutput(
  { file, refuseIfChanged }: Output,
  content: Iterable<Buffer> | NodeJS.ReadableStream,
  confirm?: () => void,
): Promise<void> {
  const temp = `${file}.${randomHex(4)}.tmp`;
  try {
    await pipeline(content, createWriteStream(temp, { flags: "wx", ...PRIVATE_FILE }));
    confirm?.();
    withFile(temp, "r+", fsyncSync);
    refuseIfChanged();
    rename(temp, file);
  } catch (error) {
    removeFile(temp);
    throw isReadOnlyFailure(error)
      ? refuse(`${file} cannot be written.`, "Choose a folder that you may write to.")
      : error;
  }
  syncDirectory(dirname(file));
}
