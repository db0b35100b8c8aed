import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { randomHex, sha256Hex } from "../../src/platform/hash.ts";

let first;

function record({ root, home, repo }, store) {
  const paths = readdirSync(home, { recursive: true }).map((name) => join(home, name));
  const entries = [...paths.sort(), join(repo, ".git", "kedge.json")].map((path) => {
    const stat = statSync(path);
    return { path, mode: stat.mode, bytes: stat.isFile() && readFileSync(path) };
  });
  return { root, store, entries };
}

/** Each copy gets its own path, id and fingerprint, as a store made there would. */
function replay({ root, home }) {
  const id = randomHex(8);
  const moved = (text) => text.replaceAll(first.root, root).replaceAll(basename(first.store), id);
  const store = moved(first.store);
  const [before, after] = [first.store, store].map((path) => sha256Hex(path).slice(0, 16));
  for (const { path, mode, bytes } of first.entries) {
    if (!bytes) mkdirSync(moved(path), { mode });
    else if (!path.endsWith(".json")) writeFileSync(moved(path), bytes, { mode });
    else writeFileSync(moved(path), moved(bytes.toString()).replace(before, after), { mode });
  }
  shareBytecode(home);
  return store;
}

/** A hook compiles and saves its bytecode in its first ten runs, which in a new home would be all that a test makes. */
function shareBytecode(home) {
  for (const bundle of ["hook", "capture"]) {
    const shared = fileURLToPath(new URL(`../../.cache/bytecode/${bundle}`, import.meta.url));
    mkdirSync(shared, { recursive: true });
    symlinkSync(shared, join(home, ".kedge", "cache", bundle));
  }
}

/** Running `kedge init` costs more than most tests do, so a worker runs it once and then copies what it wrote. */
export function initOnce(folders, init) {
  if (first) return replay(folders);
  first = record(folders, init());
  return first.store;
}
