import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LeftOut } from "../../model/schemas/transfer.ts";
import { PRIVATE_FOLDER, replaceFile } from "../../platform/durable.ts";
import { checkFolder } from "../../store/index.ts";
import { listFiles } from "../../store/maintenance.ts";
import { isAccessFile, overridesRules } from "../carried-access-rules.ts";

const accessFiles = (from: string): string[] => [...listFiles(from)].filter(isAccessFile).sort();

/** The access rules of the unpacked store at `from` that give way to those of the store at `root`. */
export const rulesLeftOut = (from: string, root: string): LeftOut[] =>
  accessFiles(from)
    .filter((path) => overridesRules(from, root, path))
    .map((what) => ({ what, reason: "This store has access rules of its own for that folder." }));

/**
 * Adds the archive's access rules that override none here. Call it after merging the history, which may predate them.
 */
export function mergeAccessRules(from: string, root: string): void {
  const added = accessFiles(from).filter((path) => !overridesRules(from, root, path) && !existsSync(join(root, path)));
  for (const path of added) {
    if (dirname(path) !== ".") checkFolder(root, dirname(path));
    mkdirSync(join(root, dirname(path)), PRIVATE_FOLDER);
    replaceFile(join(root, path), readFileSync(join(from, path)), { temp: join(root, "audit", "rules.tmp") });
  }
}
