import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The files and folders under `root`, held in memory, each folder before what it holds. */
export function takeSnapshot(root, isWanted = () => true) {
  const names = readdirSync(root, { recursive: true }).filter(isWanted).sort();
  return names.map((name) => {
    const stat = statSync(join(root, name));
    return { name, mode: stat.mode, bytes: stat.isFile() && readFileSync(join(root, name)) };
  });
}

export function writeSnapshot(root, entries) {
  for (const { name, mode, bytes } of entries) {
    if (bytes) writeFileSync(join(root, name), bytes, { mode });
    else mkdirSync(join(root, name), { mode, recursive: true });
  }
}
