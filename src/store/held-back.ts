// Memories that were made shareable for another team, or came in an archive. No hub gets them until the owner says so.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../ledger/durable.ts";
import { PRIVATE_FOLDER } from "./home.ts";
import type { Site } from "./site.ts";

const listFile = (site: Site): string => join(site.state, "held-back");

export const idsHeldBack = (site: Site): Set<string> =>
  new Set(readIfPresent(listFile(site))?.toString().match(/\S+/g));

function write(site: Site, ids: Iterable<string>): void {
  mkdirSync(site.state, PRIVATE_FOLDER);
  replaceFile(listFile(site), [...ids].join("\n"));
}

export function holdBack(site: Site, ids: string[]): void {
  if (ids.length > 0) write(site, new Set([...idsHeldBack(site), ...ids]));
}

export function release(site: Site, ids: string[]): void {
  const held = idsHeldBack(site);
  if (ids.filter((id) => held.delete(id)).length > 0) write(site, held);
}
