import { mkdirSync, writeFileSync } from "node:fs";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../platform/durable.ts";
import { readState, removeState, statePath } from "./state-files.ts";
import type { StorePaths } from "./store-paths.ts";

/** The last refresh that a hook started. It stays until a refresh succeeds, so it also counts the failures. */
export interface LaunchNote {
  pid: number;
  at_ms: number;
  tries: number;
}

export const readLaunchNote = (storePaths: StorePaths): LaunchNote | undefined =>
  readState(storePaths, "refresh-launch.json");

/** The note is not synced to disk: losing it costs only one more launch. */
export function writeLaunchNote(storePaths: StorePaths, note: LaunchNote): void {
  mkdirSync(storePaths.state, PRIVATE_FOLDER);
  writeFileSync(statePath(storePaths, "refresh-launch.json"), JSON.stringify(note), PRIVATE_FILE);
}

export function clearLaunchNote(storePaths: StorePaths): void {
  removeState(storePaths, "refresh-launch.json");
}
