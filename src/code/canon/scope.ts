import { anyOf, INSTRUCTION_FOLDERS, INSTRUCTION_NAMES } from "../../clients/instruction-files.ts";
import type { CanonFile } from "./loading.ts";

/** The part of an instruction file's path that follows the folder which it is about. */
const OWN_PART = new RegExp(`(?:^|/)(?:${anyOf(INSTRUCTION_FOLDERS)}/.+|${anyOf(INSTRUCTION_NAMES)})$`, "s");

/** The folders that a file gives instructions for, "" being the top. An imported file has those of its importers. */
function foldersOf(path: string, files: CanonFile[], seen = new Set<string>()): string[] {
  if (seen.has(path)) return [];
  seen.add(path);
  const importers = files.filter(({ imports }) => imports.includes(path));
  const own = OWN_PART.test(path) ? [path.replace(OWN_PART, "")] : [];
  return [...own, ...importers.flatMap((importer) => foldersOf(importer.path, files, seen))];
}

/** Whether a file's instructions hold for work on any of these paths, which start at the top. */
export function appliesTo(file: string, files: CanonFile[], paths: string[]): boolean {
  const holds = (folder: string) => paths.some((path) => `${path}/`.startsWith(`${folder}/`));
  return foldersOf(file, files).some((folder) => folder === "" || holds(folder));
}
