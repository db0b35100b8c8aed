import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { appendToStore } from "../../src/index.ts";

export const NOW = "2026-01-01T00:00:00.123Z";

export const appendTo = (storePaths, options) =>
  appendToStore({
    ...storePaths.location,
    kind: "workflow_complete",
    payload: { task_id: "T-1" },
    now: NOW,
    ...options,
  });

/** Every entry's bytes, inode and ctime, so that even a file that came and went shows, in its folder's. */
export function snapshot(root) {
  if (!existsSync(root)) return undefined;
  const names = lstatSync(root).isDirectory() ? namesIn(root) : [];
  return Object.fromEntries(
    ["", ...names].map((name) => {
      const stat = lstatSync(join(root, name), { bigint: true });
      return [name, `${stat.ino} ${stat.ctimeNs} ${stat.isFile() ? readFileSync(join(root, name), "base64") : ""}`];
    }),
  );
}

/** Unlike a listing of names alone, this follows no link, such as that to the bytecode which all sandboxes share. */
function namesIn(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true });
  return entries.map(({ parentPath, name }) => join(parentPath, name).slice(root.length + 1));
}
