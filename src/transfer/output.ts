import { createWriteStream, fsyncSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { pathWithin } from "../code/tree/work-tree.ts";
import { syncDirectory, withFile } from "../ledger/durable.ts";
import { randomHex } from "../ledger/hash.ts";
import { isReadOnlyFailure, KedgeError } from "../model/errors.ts";
import { LIMITS } from "../model/limits.ts";
import { PRIVATE_FILE } from "../store/home.ts";
import { realPath } from "../store/site.ts";
import { startOf } from "./input.ts";

const CHUNK_CHARS = 256 * 1024;

const refuse = (message: string, remedy: string): KedgeError => new KedgeError("INVALID_INPUT", message, remedy);

/** Where an export may go. It replaces only an earlier export, which `sign` knows by its start, unless it is forced to. */
export function checkOutput(root: string, path: string, sign: RegExp, force = false): string {
  const file = realPath(resolve(path));
  if (pathWithin(root, file) !== undefined)
    throw refuse(`${path} is inside the store.`, "Export to a file outside it.");
  if (!statSync(dirname(file), { throwIfNoEntry: false })?.isDirectory()) {
    throw refuse(`There is no folder ${dirname(file)}.`, "Make it first, or choose another path.");
  }
  const found = statSync(file, { throwIfNoEntry: false });
  if (path === "-" || (found && !found.isFile()))
    throw refuse(`${path} is not a file.`, "An export is one file: give it a name.");
  if (!found?.size || force || sign.test(startOf(file, LIMITS.importLineBytes).toString("latin1"))) return file;
  throw new KedgeError(
    "CONFLICT",
    `${path} exists, and is not such an export.`,
    "Choose another name, or add --force.",
  );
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
  file: string,
  content: Iterable<Buffer> | NodeJS.ReadableStream,
  confirm?: () => void,
): Promise<void> {
  const temp = `${file}.${randomHex(4)}.tmp`;
  try {
    await pipeline(content, createWriteStream(temp, { flags: "wx", ...PRIVATE_FILE }));
    confirm?.();
    withFile(temp, "r+", fsyncSync);
    renameSync(temp, file);
  } catch (error) {
    rmSync(temp, { force: true });
    throw isReadOnlyFailure(error)
      ? refuse(`${file} cannot be written.`, "Choose a folder that you may write to.")
      : error;
  }
  syncDirectory(dirname(file));
}
