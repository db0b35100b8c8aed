import { networkFileSystemOf } from "../../platform/os/mounts.ts";
import { realPath, type StorePaths } from "./store-paths.ts";

/** SQLite's write-ahead log needs shared memory, and the store's lock a kernel that all writers share. */
export function networkDiskWarning({ root, home }: StorePaths): string | undefined {
  for (const [path, remedy] of [
    [home, "Set KEDGE_HOME to a folder on a local disk"],
    [root, "Keep the store on a local disk"],
  ] as const) {
    const system = networkFileSystemOf(realPath(path));
    if (!system) continue;
    const risk = "If two machines, or a container and its host, use it at once, the store can be damaged.";
    return `${path} is on a network file system (${system}). ${risk} ${remedy}; \`kedge export --full\` and \`kedge restore\` move the memories.`;
  }
  return undefined;
}
