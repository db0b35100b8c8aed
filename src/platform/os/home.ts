import { createRequire } from "node:module";
import { IS_WINDOWS, variable } from "./system.ts";

/** The user's home as clients find it. On Windows that is the profile, since only some shells set HOME, and not alike. */
export function userHomeOf(env: NodeJS.ProcessEnv): string {
  return variable(env, IS_WINDOWS ? "USERPROFILE" : "HOME") || createRequire(import.meta.url)("node:os").homedir();
}
