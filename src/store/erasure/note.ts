import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../ledger/durable.ts";
import type { Site } from "../site.ts";

// The ids of the memories whose erasure is not known to be complete. It is on disk before their rows are.

const noteFile = (site: Site): string => join(site.state, "erasing");

export const isErasing = (site: Site): boolean => existsSync(noteFile(site));

export const idsBeingErased = (site: Site): string[] =>
  isErasing(site) ? readFileSync(noteFile(site), "utf8").split("\n") : [];

export function noteErasure(site: Site, ids: Iterable<string>): void {
  const all = new Set([...idsBeingErased(site), ...ids]);
  replaceFile(noteFile(site), [...all].join("\n"), { temp: `${noteFile(site)}.tmp` });
}

export const closeErasure = (site: Site): void => rmSync(noteFile(site));
