// For clients that keep their notes as a folder of Markdown files.
import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { unlessSystemError } from "../../../model/errors.ts";
import { fieldsOf } from "../../../model/fields.ts";
import { LIMITS } from "../../../model/limits.ts";
import { readHead } from "../session-log/log-files.ts";
import { parseFields, textOf } from "../session-log/record-fields.ts";
import { splitMemoryFile } from "./markdown.ts";
import type { Place } from "./note.ts";

/** The first of `folders` that exists. */
export function memoryFolder(agent: string, folders: (string | undefined)[]): Place[] {
  const found = folders.find((path) => path !== undefined && existsSync(path));
  if (found === undefined) return [];
  const folder = { depth: LIMITS.noteFolderDepth, reserved: [] };
  return [
    { source: `${agent}/memory`, base: dirname(found), steps: [basename(found)], folder, split: splitMemoryFile },
  ];
}

/** A folder from a settings file, with a leading `~` spelled out. */
export const expandHome = (folder: string | undefined, userHome: string): string | undefined =>
  folder?.replace(/^~(?=[\\/])/, () => userHome);

/** A client's settings file that cannot be read moves nothing, and is the client's to complain of. */
export function settingIn(file: string, ...path: string[]): string | undefined {
  // The file may be a clone's link to a pipe or a device, which `readHead` refuses.
  const settings = parseFields(unlessSystemError(() => readHead(file, Infinity)) ?? "");
  return textOf(path.reduce<unknown>((fields, name) => fieldsOf(fields)[name], settings)) || undefined;
}
