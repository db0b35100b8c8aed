import { lstatSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { KedgeError } from "../model/errors.ts";
import type { Diff } from "../model/schemas/dream.ts";
import { PRIVATE_FOLDER, replaceFile, syncDirectory } from "../platform/durable.ts";
import { sha256Hex } from "../platform/hash.ts";
import { checkFolder, type DreamEntry } from "../store/index.ts";

const statOf = (root: string, path: string) => lstatSync(join(root, path), { throwIfNoEntry: false });

/** Named for its time, or for the next second that no other dream has. */
export function freeDiffPath(root: string, startMs: number): string {
  checkFolder(root, "dreams");
  for (let ms = startMs; ; ms += 1000) {
    const folder = `dreams/${new Date(ms).toISOString().replace(/[-:]|\.\d+/g, "")}`;
    if (!statOf(root, folder)) return `${folder}/diff.json`;
  }
}

export const renderDiff = (diff: Diff): string => `${JSON.stringify(diff, null, 2)}\n`;

export function writeDiff(root: string, path: string, text: string): void {
  const file = join(root, path);
  mkdirSync(dirname(file), PRIVATE_FOLDER);
  replaceFile(file, text, { temp: `${file}.tmp` });
  for (const folder of [root, join(root, "dreams")]) syncDirectory(folder);
}

/** A proposal can write a memory, so only the bytes that the ledger has the hash of are read as one. */
export function readDiff(root: string, { path, hash, dream_id }: DreamEntry): Diff {
  const remedy = "Run `kedge dream` again.";
  const stats = statOf(root, path);
  if (!stats) throw new KedgeError("NOT_FOUND", `The proposals of dream ${dream_id} have been removed.`, remedy);
  const bytes = stats.isFile() ? readFileSync(join(root, path)) : undefined;
  if (bytes && sha256Hex(bytes) === hash) return JSON.parse(bytes.toString());
  throw new KedgeError(
    "OUTSIDE_EDIT",
    `${join(root, path)} was changed outside Kedge.`,
    `${remedy} Choose proposals by their ids.`,
  );
}
