// The STORE.yaml files that follow a store to another root. The nearest one decides alone, so one could lift another's rules.
import { posix } from "node:path";
import { ACL_FILE, findStoreFile } from "../store/maintenance.ts";

export const isAccessFile = (path: string): boolean => posix.basename(path) === ACL_FILE;

/** Whether `path` in the store at `from` would take the place of rules that the store at `root` has for that folder. */
export function overridesRules(from: string, root: string, path: string): boolean {
  if (!isAccessFile(path)) return false;
  const folders = path.split("/").slice(0, -1);
  const governing = [0, ...folders.map((_, depth) => depth + 1)].map((depth) =>
    [...folders.slice(0, depth), ACL_FILE].join("/"),
  );
  const nearest = governing.findLast((file) => findStoreFile(root, file) !== undefined);
  if (nearest === undefined) return false;
  const [ours, theirs] = [findStoreFile(root, nearest), findStoreFile(from, nearest)];
  return !(ours instanceof Buffer && theirs instanceof Buffer && ours.equals(theirs));
}
