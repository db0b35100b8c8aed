import { lazy } from "../model/lazy.ts";
import { foldName } from "../platform/os/paths.ts";
import { globMatcher } from "./glob.ts";
import { foldersOf } from "./tree/tree.ts";

/**
 * Matches a path from the project's top against the patterns of a rule or a guard. A pattern that ends in a plain name
 * may be a folder's, and then fits all that is in it. Case counts only where it does to the system.
 */
export function pathMatcher(pattern: string): (path: string) => boolean {
  const glob = foldName(pattern.replace(/\/$/, ""));
  // Compiling a pattern costs far more than a hook's other work on it, and most paths lack its fixed parts.
  const fixed = glob.replace(/[[{\\].*/s, "").split(/[*?/]/);
  const compiled = lazy(() => globMatcher(glob));
  const matches = (path: string): boolean => compiled()(path);
  const mayBeFolder = pattern.endsWith("/") || !/[*?]/.test(glob.slice(glob.lastIndexOf("/") + 1));
  const fits = (path: string): boolean =>
    fixed.every((part) => path.includes(part)) &&
    (matches(path) || (mayBeFolder && foldersOf(path).some((folder) => folder !== "" && matches(folder))));
  return (path) => fits(foldName(path));
}
