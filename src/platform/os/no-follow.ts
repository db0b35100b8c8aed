import { constants, lstatSync } from "node:fs";
import { IS_WINDOWS } from "./system.ts";

/** The flag with which opening `path` fails with ELOOP if it is a link. Windows has none, so there this looks first. */
export function noFollow(path: string): number {
  if (!IS_WINDOWS) return constants.O_NOFOLLOW;
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return 0;
  throw Object.assign(new Error(`ELOOP: the file is a link, open '${path}'`), { code: "ELOOP", path });
}
