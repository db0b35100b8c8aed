import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readObject } from "../ledger/json-object.ts";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

/** The last refresh that a hook started. It stays until a refresh succeeds, so it also counts the failures. */
export interface LaunchNote {
  pid: number;
  at_ms: number;
  tries: number;
}

const noteFile = (site: Site): string => join(site.state, "refresh-launch.json");

export const readLaunchNote = (site: Site): LaunchNote | undefined => readObject(noteFile(site));

/** Not synced: losing it costs one more launch. */
export function writeLaunchNote(site: Site, note: LaunchNote): void {
  mkdirSync(site.state, PRIVATE_FOLDER);
  writeFileSync(noteFile(site), JSON.stringify(note), PRIVATE_FILE);
}

export function clearLaunchNote(site: Site): void {
  rmSync(noteFile(site), { force: true });
}
