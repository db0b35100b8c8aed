import { mkdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { randomHex, sha256Hex } from "../../src/platform/hash.ts";
import { IS_WINDOWS } from "../../src/platform/os/system.ts";
import { takeSnapshot, writeSnapshot } from "./snapshot.js";

/** Caches are left out, since a store's describes the first repository's files. */
const WRITTEN_BY_INIT = /^home\/(?!\.kedge\/cache|.*\/index\/\.cache)|\.git\/kedge\.json$/;

let first;

/** Each copy gets its own path, id and fingerprint, as a store made there would. */
function replay(root) {
  const id = randomHex(8);
  const moved = (text) => text.replaceAll(first.root, root).replaceAll(basename(first.store), id);
  const store = moved(first.store);
  const [before, after] = [first.store, store].map((path) => sha256Hex(path).slice(0, 16));
  const entries = first.entries.map(({ name, mode, bytes }) => ({
    name: moved(name),
    mode,
    bytes: name.endsWith(".json") ? moved(bytes.toString()).replace(before, after) : bytes,
  }));
  writeSnapshot(root, entries);
  return store;
}

/** Kedge compiles and saves its bytecode in its first runs, which in a new home would be all that a test makes. */
export function shareBytecode(home) {
  mkdirSync(join(home, ".kedge", "cache"), { recursive: true, mode: 0o700 });
  for (const bundle of ["cli", "hook", "capture", "server", "mcp"]) {
    const shared = fileURLToPath(new URL(`../../.cache/bytecode/${bundle}`, import.meta.url));
    mkdirSync(shared, { recursive: true });
    symlinkSync(shared, join(home, ".kedge", "cache", bundle));
  }
}

/** Running `kedge init` costs more than most tests do, so a worker runs it once and then copies what it wrote. */
export function initOnce({ root, home }, init) {
  // The copy is made by replacing paths in text, and JSON spells those of Windows in another way.
  if (IS_WINDOWS) return init();
  shareBytecode(home);
  if (first) return replay(root);
  first = { root, store: init(), entries: takeSnapshot(root, (name) => WRITTEN_BY_INIT.test(name)) };
  return first.store;
}
