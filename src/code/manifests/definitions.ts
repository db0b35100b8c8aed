// The names that a manifest defines, with those of the files that it includes.

import { posix } from "node:path";
import type { Codebase } from "../claims/codebase.ts";
import { folderOf } from "../tree/tree.ts";
import { allManifests, ManifestFile } from "./files.ts";
import { type Group, type Manifest, mayFit, UNKNOWN } from "./manifest.ts";

/** Ends a cycle of includes. */
const MOST_INCLUDES = 200;

/** A name that a command can use, and the file that defines it. */
export interface Definition {
  name: string;
  path: string;
  /** It would be in an optional file that is not here, such as a developer's own. */
  isUnlikely?: boolean;
}

/** An include names a file, a folder that has the usual file, or some files of one folder. */
function filesAt(path: string, { format }: ManifestFile, code: Codebase): ManifestFile[] {
  const usual = allManifests(code, [format]).find((file) => file.folder === path || file.path === path);
  if (usual) return [usual];
  const isPattern = /^[^*]*\*[^/]+$/.test(path);
  const fitting = isPattern
    ? code.tree.paths().filter((it) => folderOf(it) === folderOf(path) && mayFit(path, it))
    : [];
  return (fitting.length > 0 ? fitting : [path]).map((it) => new ManifestFile(code, it, format));
}

function collect(first: ManifestFile, group: Group, code: Codebase): Definition[] {
  const found: Definition[] = [];
  const queue = [{ file: first, prefix: "" }];
  for (const { file, prefix } of queue) {
    const { path } = file;
    const isReadable = queue.length + (file.manifest?.includes?.length ?? 0) <= MOST_INCLUDES;
    const manifest: Manifest = (isReadable && file.manifest) || { [group]: [UNKNOWN] };
    for (const name of manifest[group] ?? []) {
      found.push({ name: prefix + name, path });
      // A namespace alone names its default task.
      if (prefix && name === "default") found.push({ name: prefix.replace(/(?<!:):+$/, ""), path });
    }
    for (const include of manifest.includes ?? []) {
      // Make looks from where it was started, and the others from the file that includes.
      const target = posix.join(file.format === "Makefile" ? first.folder : file.folder, include.path);
      const inner = prefix + (include.prefix ?? "");
      for (const included of filesAt(target.replace(/\/$/, ""), file, code)) {
        const isUnlikely = include.isOptional && !/[*{]/.test(target) && !included.exists;
        if (isUnlikely) found.push({ name: inner + UNKNOWN, path, isUnlikely });
        else queue.push({ file: included, prefix: inner });
      }
    }
  }
  return found;
}

const collected = (): Map<string, Definition[]> => new Map();

/** What cannot be read may define anything. */
export function definitionsOf(file: ManifestFile, group: Group, code: Codebase): Definition[] {
  const [known, key] = [code.once(collected), `${group} ${file.format} ${file.path}`];
  const definitions = known.get(key) ?? collect(file, group, code);
  known.set(key, definitions);
  return definitions;
}
