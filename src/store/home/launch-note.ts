import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readObject } from "../../platform/json-object.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "./home.ts";
import type { StorePaths } from "./store-paths.ts";

/** The last refresh that a hook started. It stays until a refresh succeeds, so it also counts the failures. */
export interface LaunchNote {
  pid: number;
  at_ms: number;
  tries: number;
}

const noteFile = (storePaths: StorePaths): string => join(storePaths.state, "refresh-launch.json");

export const readLaunchNote = (storePaths: StorePaths): LaunchNote | undefined => readObject(noteFile(storePaths));

/** Not synced: losing it costs one more launch. */
export function writeLaunchNote(storePaths: StorePaths, note: LaunchNote): void {
  mkdirSync(storePaths.state, PRIVATE_FOLDER);
  writeFileSync(noteFile(storePaths), JSON.stringify(note), PRIVATE_FILE);
}

export function clearLaunchNote(storePaths: StorePaths): void {
  rmSync(noteFile(storePaths), { force: true });
}
