import { readdirSync } from "node:fs";
import { join } from "node:path";
import { unlessSystemError } from "../../model/errors.ts";

const NOT_OURS = /(^|\/)(node_modules|site-packages|__pycache__|\.venv|\.git|\.kedge)(\/|$)/;

export const isListed = (path: string): boolean => !NOT_OURS.test(path);

/**
 * Lists the disk until `most` files and folders are passed: breadth first, so that the deepest files are cut off.
 * Links and hidden folders count only if `takesAll`.
 */
export function walk(top: string, most: number, takesAll = false): { files: string[]; isWhole: boolean } {
  const files: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    for (const entry of unlessSystemError(() => readdirSync(join(top, folder), { withFileTypes: true })) ?? []) {
      if (!entry.isDirectory()) {
        if (takesAll || entry.isFile()) files.push(folder + entry.name);
      } else if ((takesAll || !entry.name.startsWith(".")) && isListed(entry.name)) {
        folders.push(`${folder}${entry.name}/`);
      }
    }
    if (files.length + folders.length > most) return { files, isWhole: false };
  }
  return { files, isWhole: true };
}
