import { join } from "node:path";
import { KedgeError, systemCode } from "../model/errors.ts";
import { takeFileLock } from "./lock.ts";
import type { Site } from "./site.ts";

/** Takes a role that a store has only one of, until the result is called or this process dies. */
export async function claim(site: Site, role: "watcher" | "page server"): Promise<() => void> {
  try {
    return await takeFileLock(join(site.state, `${role.replace(" ", "-")}.lock`), 0);
  } catch (cause) {
    if (!systemCode(cause).startsWith("SQLITE_BUSY")) throw cause;
    const remedy = "Use that one, or stop it first. `kedge ui` may be running in another terminal.";
    throw new KedgeError("LOCKED", `This store already has a ${role}.`, remedy, { cause });
  }
}
