import { lstatSync } from "node:fs";
import { join } from "node:path";
import { KedgeError } from "../../model/errors.ts";
import { ifPresent } from "../../platform/durable.ts";

const WRITABLE_FOLDERS = ["memories", "meta", "company", "module", "member", "client", "project", "persona"];

/** Whether a request may write this path, which is relative to the root. */
export function isWritable(path: string): boolean {
  const parts = path.split("/");
  const isPlain = /^\w[\w./-]*\.(md|json)$/.test(path) && parts.every((part) => !/^\.{0,2}$/.test(part));
  // A folder named like a file could collide with one of the same batch, or pass for a broken STORE.yaml.
  const hasPlainFolders = !/\.(md|json|yaml)\//i.test(path);
  return isPlain && hasPlainFolders && parts.length > 1 && WRITABLE_FOLDERS.includes(parts[0] ?? "");
}

export function checkSpelling(path: string): void {
  if (isWritable(path)) return;
  const remedy = `Use letters, digits, "_", "-" and "." for a .md or .json file under ${WRITABLE_FOLDERS.join(", ")}.`;
  throw new KedgeError("INVALID_INPUT", `${JSON.stringify(path)} is not a path that may be written.`, remedy);
}

/** The first thing on the way to `folder` that is not a real folder: a link, even one to nowhere, or a file. */
export function obstacleTo(root: string, folder: string): string | undefined {
  let reached = root;
  for (const part of folder.split("/")) {
    reached = join(reached, part);
    const stats = lstatSync(reached, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isDirectory()) return reached;
  }
  return undefined;
}

const CACHE = "index/.cache";
const CACHE_FILES = [
  "search.sqlite",
  "verdicts.sqlite",
  "words.sqlite",
  "digest.sqlite",
  "digest.json",
  "commits.sqlite",
  "instructions.json",
] as const;

/** A derived file. Deleting it loses nothing. */
export const cacheFile = (root: string, name: (typeof CACHE_FILES)[number]): string => join(root, CACHE, name);

/** What is written in place, and so would be written through a link. */
const LEDGER_PLACES = [".lock", "audit", "audit/mmr", "audit/current.binlog", "audit/revisions.sqlite"];
const CACHE_PLACES = ["index", CACHE, ...CACHE_FILES.map((name) => `${CACHE}/${name}`)];

const linksAmong = (root: string, paths: string[]): string[] =>
  paths.filter((path) => ifPresent(() => lstatSync(join(root, path), { throwIfNoEntry: false }))?.isSymbolicLink());

export const ledgerLinks = (root: string): string[] => linksAmong(root, LEDGER_PLACES);
export const cacheLinks = (root: string): string[] => linksAmong(root, CACHE_PLACES);
export const isCacheLinked = (root: string): boolean => cacheLinks(root).length > 0;

export const LINK_REMEDY = "Put what it leads to in its place. To keep a store elsewhere, move all of it.";

export function refuseLinks(root: string, [link] = [...ledgerLinks(root), ...cacheLinks(root)]): void {
  if (link === undefined) return;
  throw new KedgeError("OUTSIDE_EDIT", `${join(root, link)} is a link, and Kedge writes through none.`, LINK_REMEDY);
}

/** Makes sure that what is written in `folder` lands there, and so inside the store. */
export function checkFolder(root: string, folder: string): void {
  const obstacle = obstacleTo(root, folder);
  if (!obstacle) return;
  const message = `${obstacle} is a link or a file, where Kedge needs a folder.`;
  throw new KedgeError("OUTSIDE_EDIT", message, "Replace it with a real folder.");
}
