import { join } from "node:path";
import { decompress } from "../../src/platform/zstd.ts";
import { readFiles, scratchDir, writeFiles } from "../support/sandbox.js";
import { tracesOf } from "../support/traces.js";
import { readZip } from "../transfer/support.js";

function unpacked(name, bytes) {
  if (!name.endsWith(".zst")) return {};
  const plain = decompress(bytes);
  if (!plain) throw new Error(`${name} cannot be searched.`);
  return { [name]: plain };
}

/** Gives a search of every file under `root`, of each entry of a zip, and of what each .zst holds, in a zip or not. */
export async function searchOf(root) {
  const opened = scratchDir();
  for (const [name, bytes] of Object.entries(readFiles(root))) {
    writeFiles(join(opened, "unpacked"), unpacked(name, bytes));
    if (!name.endsWith(".zip")) continue;
    for (const [entry, content] of Object.entries(await readZip(join(root, name))))
      writeFiles(join(opened, name), { [entry]: content, ...unpacked(entry, content) });
  }
  return (...words) => [...tracesOf(root, ...words), ...tracesOf(opened, ...words)];
}
