// Explains failures whose real cause is a file in Kedge's home that another user, such as root, has made.

import { accessSync, constants, lstatSync, readdirSync } from "node:fs";
import { type ErrorCode, KedgeError, systemCode, toKedgeError } from "../../model/errors.ts";
import { shellWord } from "../../model/text.ts";
import { forPersonalStore, isPersonal, type StorePaths } from "./store-paths.ts";

type Place = Pick<StorePaths, "home"> & Partial<StorePaths>;

/** The failures that a file which cannot be read or written can pass for. */
const SYMPTOMS: ErrorCode[] = [
  "READ_ONLY",
  "IO_FAILED",
  "WRITE_UNFINISHED",
  "ACL_DENIED",
  "OUTSIDE_EDIT",
  "KEY_MISSING",
  "NO_WITNESS",
  "STORE_ABSENT",
  "STORE_DAMAGED",
  "FROZEN",
];

const isDenied = (path: string, mode: number): boolean => {
  try {
    accessSync(path, mode);
    return false;
  } catch (error) {
    return systemCode(error) === "EACCES";
  }
};

/** The first file, down to `depth` levels under `path`, that is another user's and denies us `mode`. */
function firstDenied(path: string, mode: number, depth: number): { path: string; uid: number } | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.uid !== process.getuid?.() && isDenied(path, mode)) return { path, uid: stats.uid };
    for (const name of depth > 0 && stats.isDirectory() ? readdirSync(path) : []) {
      const found = firstDenied(`${path}/${name}`, mode, depth - 1);
      if (found) return found;
    }
  } catch (error) {
    if (!systemCode(error)) throw error;
  }
  return undefined;
}

/** Looks at one store's files, or at the whole home if none is given, and at the `file` that an error named. */
export function ownershipRefusal({ home, root, state, witness, keys }: Place, file?: string): KedgeError | undefined {
  const user = process.getuid?.();
  // Root can use any file, and Windows has no such owners.
  if (!user) return undefined;
  // A home that is another user's may be shared for reading only.
  const isOurs = !isDenied(home, constants.W_OK);
  const mode = isOurs ? constants.R_OK | constants.W_OK : constants.R_OK;
  const inside = [root, state, witness, keys].flatMap((path) => path ?? []);
  let found = firstDenied(home, mode, root ? 1 : Infinity);
  for (const path of inside) found ??= firstDenied(path, mode, Infinity);
  if (file) found ??= firstDenied(file, constants.R_OK, 0);
  if (!found) return undefined;
  const { path, uid } = found;
  const folder = [home, root].find((place) => place && `${path}/`.startsWith(`${place}/`)) ?? path;
  return new KedgeError(
    "READ_ONLY",
    `${path} belongs to ${uid === 0 ? "root" : `the user with id ${uid}`}, so you cannot use it. Kedge was probably run as that user.`,
    `If the files are yours, take them back with \`sudo chown -R ${user}:${process.getgid?.()} ${shellWord(folder)}\`.`,
  );
}

export function refuseIfOwnedByOther(place: Place): void {
  const refusal = ownershipRefusal(place);
  if (refusal) throw refusal;
}

/** As `toKedgeError`, but it names the cause where that is another user's file. */
export function explainFailure(error: unknown, place: Place): KedgeError {
  const failure = toKedgeError(error);
  const { path } = (failure.cause ?? {}) as NodeJS.ErrnoException;
  const explained = (SYMPTOMS.includes(failure.code) && ownershipRefusal(place, path)) || failure;
  const remedy = isPersonal(place) ? forPersonalStore(explained.remedy) : explained.remedy;
  return remedy === explained.remedy
    ? explained
    : new KedgeError(explained.code, explained.message, remedy, { cause: explained.cause });
}
