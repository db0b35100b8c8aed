import { createRequire } from "node:module";
import { unlessSystemError } from "../../model/errors.ts";
import { IS_WINDOWS, variable } from "./system.ts";

/** The user's home as clients find it. On Windows that is the profile, since only some shells set HOME, and not alike. */
export function userHomeOf(env: NodeJS.ProcessEnv): string {
  const named = variable(env, IS_WINDOWS ? "USERPROFILE" : "HOME");
  // A container's user may have no home at all. The root stands in, as it does for a login.
  return named || (unlessSystemError(() => createRequire(import.meta.url)("node:os").homedir()) ?? "/");
}
