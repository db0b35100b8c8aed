// The pointer in a repository's git directory, which names its store. A checkout may be shared between homes, as with a
// container: the first home writes the pointer, and each other one keeps its own in place of that.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KedgeError, systemCode } from "../../model/errors.ts";
import { shellWord } from "../../model/text.ts";
import { replaceFile } from "../../platform/durable.ts";
import { typedWord } from "../../platform/os/typed-word.ts";
import { STORE_ID, storesFolder } from "./home.ts";

/** Ties a project to its store. It holds an id and never a path, so it is safe to mount elsewhere. */
export interface Pointer {
  store: string;
  enabled: boolean;
  /** The times at which the project was switched off, in milliseconds. */
  off?: Range[];
  /** Where the repository's pointer is another home's: the store that it names. */
  insteadOf?: string;
}

/** A span from `from` up to `to`, which is null while the span lasts. */
export type Range = [from: number, to: number | null];

export const pointerFile = (commonDir: string): string => join(commonDir, "kedge.json");
const ownPointersFile = (home: string): string => join(home, "pointers.json");

export function readJson(file: string, remedy: string): Record<string, unknown> | undefined {
  if (!existsSync(file)) return undefined;
  const text = readFileSync(file, "utf8");
  try {
    return { ...JSON.parse(text) };
  } catch (cause) {
    throw new KedgeError("STORE_DAMAGED", `${file} is not valid JSON.`, remedy, { cause });
  }
}

/** Kedge 0.1.0 let only its own user read the pointer. Taking the file over would shut that user out. */
function readShared(file: string, remedy: string): Record<string, unknown> | undefined {
  try {
    return readJson(file, remedy);
  } catch (cause) {
    if (systemCode(cause) !== "EACCES") throw cause;
    const mend = `Run \`kedge init\` as that user, or \`sudo chmod a+r ${shellWord(file)}\`. It holds no secret.`;
    throw new KedgeError("INVALID_SETTINGS", `Another user set this project up, and ${file} cannot be read.`, mend);
  }
}

function readRepositoryPointer(commonDir: string): Pointer | undefined {
  const file = pointerFile(commonDir);
  const remedy =
    'Write {"store": "ID"} there, with a folder name from Kedge\'s stores, or delete it and run `kedge init`.';
  const saved = readShared(file, remedy);
  if (!saved) return undefined;
  if (typeof saved.store !== "string" || !STORE_ID.test(saved.store)) {
    throw new KedgeError("STORE_DAMAGED", `${file} names no store.`, remedy);
  }
  return { store: saved.store, enabled: saved.enabled !== false, ...(Array.isArray(saved.off) && { off: saved.off }) };
}

/** By the store that each stands in for. */
const readOwnPointers = (home: string) =>
  (readJson(ownPointersFile(home), "Correct it, or delete it and run `kedge init`.") ?? {}) as Record<string, Pointer>;

export const isStoreInHome = (store: string, home: string): boolean => existsSync(join(storesFolder(home), store));

/** The repository's pointer, or the one that this home keeps in its place. */
export function readPointer(commonDir: string, home: string): Pointer | undefined {
  const pointer = readRepositoryPointer(commonDir);
  if (!pointer || isStoreInHome(pointer.store, home)) return pointer;
  return readOwnPointers(home)[pointer.store] ?? pointer;
}

/** For when the repository's store has come into this home after all, and is used in place of the one that stood in. */
export function hiddenStoreWarning(pointer: Pointer | undefined, home: string): string | undefined {
  const hidden = pointer && readOwnPointers(home)[pointer.store];
  if (!hidden || !isStoreInHome(hidden.store, home)) return undefined;
  const root = typedWord(join(storesFolder(home), hidden.store));
  return `While this project's store was absent, another stood in for it. \`kedge import ${root}\` brings its memories here; then delete that folder.`;
}

export function writePointer(commonDir: string, home: string, pointer: Pointer): void {
  if (pointer.insteadOf) {
    const pointers = { ...readOwnPointers(home), [pointer.insteadOf]: pointer };
    replaceFile(ownPointersFile(home), `${JSON.stringify(pointers, null, 2)}\n`);
    return;
  }
  replaceFile(pointerFile(commonDir), `${JSON.stringify(pointer)}\n`);
  // A container's user may be another, and must be able to see that the repository is taken.
  chmodSync(pointerFile(commonDir), 0o644);
}
