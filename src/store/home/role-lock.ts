import { takeLockOrRefuse } from "../../platform/file-lock.ts";
import { statePath } from "./state-files.ts";
import type { StorePaths } from "./store-paths.ts";

/** Becomes the store's one watcher or page server, until the result is called or this process dies. */
export function takeRole(storePaths: StorePaths, role: "watcher" | "page server"): Promise<() => void> {
  const remedy = "Use that one, or stop it first. `kedge ui` may be running in another terminal.";
  return takeLockOrRefuse(
    statePath(storePaths, role === "watcher" ? "watcher.lock" : "page-server.lock"),
    0,
    `This store already has a ${role}.`,
    remedy,
  );
}
