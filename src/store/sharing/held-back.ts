// Memories that were made shareable for another team, or came in an archive. No hub gets them until the owner says so.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../../platform/durable.ts";
import { PRIVATE_FOLDER } from "../home/home.ts";
import type { StorePaths } from "../home/store-paths.ts";

const listFile = (storePaths: StorePaths): string => join(storePaths.state, "held-back");

export const idsHeldBack = (storePaths: StorePaths): Set<string> =>
  new Set(readIfPresent(listFile(storePaths))?.toString().match(/\S+/g));

function write(storePaths: StorePaths, ids: Iterable<string>): void {
  mkdirSync(storePaths.state, PRIVATE_FOLDER);
  replaceFile(listFile(storePaths), [...ids].join("\n"));
}

export function holdBack(storePaths: StorePaths, ids: string[]): void {
  if (ids.length > 0) write(storePaths, new Set([...idsHeldBack(storePaths), ...ids]));
}

export function release(storePaths: StorePaths, ids: string[]): void {
  const held = idsHeldBack(storePaths);
  if (ids.filter((id) => held.delete(id)).length > 0) write(storePaths, held);
}
